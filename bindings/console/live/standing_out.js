// A result's summary in words: the inputs that decided it, and what stands out among them all.

const FEW_DECIDING = 10; // beyond this, none of an aggregate's deciding inputs stands out
const MOST_LISTED = 3; // of those
const MOST_TRAITS = 4;

const code = (text) => element("span", { class: "id" }, text);
const paragraph = (...contents) => element("p", {}, ...contents);
const spelt = (value) => (value === null ? "NULL" : shortened(String(value), 80));

// `button` makes one of an input.
function decidingNodes({ view, aggregate, inputs }, button) {
  const listed = inputs.length > FEW_DECIDING ? [] : inputs.slice(0, MOST_LISTED);
  const isCut = listed.length > 0 && listed.length < inputs.length;
  const count = counted(inputs.length, "input") + (isCut ? ", such as" : "");
  return [
    paragraph(code(aggregate), ` in ${view} was decided by ${count}`),
    element("div", { class: "choices" }, ...listed.map(button)),
  ];
}

function traitNodes({ table, column, value, share, share_elsewhere: elsewhere }) {
  const line = (label, part, style) => {
    const bar = element("div", { class: `bar ${style}` });
    bar.style.width = `${100 * part}%`;
    const percent = element("span", { class: "number" }, `${Math.round(100 * part)}%`);
    return [element("span", { class: "muted" }, label), bar, percent];
  };
  const shares = [...line("these", share, ""), ...line(`other ${table}`, elsewhere, "rest")];
  return [
    element("p", { class: "trait" }, code(`${column} = ${spelt(value)}`)),
    element("div", { class: "shares" }, ...shares),
  ];
}

function tableNodes({ table, count, columns }) {
  const describe = ({ column, nulls, min, max, commonest }) => {
    const counts = commonest.map(({ value, count: its }) =>
      its === count ? `all ${spelt(value)}` : `${spelt(value)} in ${grouped(its)}`,
    );
    const [least, most] = [min, max].map((end) => spelt(end).replace(/^(\d{4}-.{5})T(.*)Z$/, "$1 $2"));
    const range = least === most ? `all ${least}` : `${least} to ${most}`;
    const parts = min === undefined ? counts : [range];
    if (nulls > 0) parts.push(`NULL in ${grouped(nulls)}`);
    return element("div", {}, element("dt", {}, column), element("dd", {}, parts.join(", ")));
  };
  return [
    element("h3", {}, `${counted(count, "input")} from ${table}`),
    element("dl", { class: "cells" }, ...columns.map(describe)),
  ];
}

function standingOutNodes({ deciding, traits, notes }, button) {
  const section = (title, nodes) => (nodes.length > 0 ? [element("h3", {}, title), ...nodes] : []);
  const note = (text) => element("p", { class: "muted" }, text);
  const nothing = notes.length > 0 ? [] : [note("No value is far commoner than in the other rows.")];
  const standing = traits.length > 0 ? traits.slice(0, MOST_TRAITS).flatMap(traitNodes) : nothing;
  const fewestFirst = deciding.toSorted((a, b) => a.inputs.length - b.inputs.length);
  return [
    ...section("Deciding inputs", fewestFirst.flatMap((each) => decidingNodes(each, button))),
    ...section("What stands out", [...standing, ...notes.map(note)]),
  ];
}
