// The data that the command puts in the page, as linked rows.
//
//   inputs   [stream, rest of id, cells] each
//   results  a list of rows each, the result and then its steps:
//            [stream, rest of id, cells, time, parents]
//   parents  n is inputs[n], and -n is row n of the same result
//   live     places in `inputs`

const data = JSON.parse(document.getElementById("data").textContent);

class Row {
  constructor(kind, [stream, suffix, cells, time]) {
    this.kind = kind;
    this.stream = data.streams[stream];
    this.suffix = kind === "step" ? suffix.replace(":", "#") : suffix;
    this.cells = cells;
    this.time = time ?? cells[this.stream.timeColumn] ?? null;
    this.milliseconds = Date.parse(this.time);
    this.isLive = false;
  }

  get id() {
    return this.stream.name + this.suffix;
  }

  get state() {
    return this.isLive ? "live" : "expired";
  }

  get summary() {
    return this.briefCells().join(" ");
  }

  // Without the row's own time, which is shown beside it, and with other times last.
  briefCells(first = null) {
    const columns = this.stream.columns;
    const isTime = (place) => columns[place].type === "TIMESTAMP";
    const rank = (place) => (place === first ? -1 : Number(isTime(place)));
    return [...columns.keys()]
      .filter((place) => !isTime(place) || this.cells[place] !== this.time)
      .sort((a, b) => rank(a) - rank(b))
      .map((place) => briefCell(this.cells[place], columns[place]));
  }

  // If a change of the query gave its table other columns, one input may be here with each set.
  isSameAs(row) {
    const { kind, suffix, stream } = this;
    return row.kind === kind && row.suffix === suffix && row.stream.name === stream.name;
  }
}

// Whatever is left out is marked. A long double loses only decimals, and gets ≈ in place of =.
function briefCell(cell, { name, type }) {
  if (cell === null) return `${name}=NULL`;
  if (type === "DOUBLE PRECISION" && cell.length > 10) {
    const exact = Number(cell);
    const wholeDigits = Math.abs(exact) < 1e21 ? Math.trunc(Math.abs(exact)).toFixed().length : 0;
    const rounded = Number(exact.toPrecision(Math.max(6, wholeDigits + 1)));
    if (rounded !== exact) return `${name}≈${rounded}`;
  }
  return `${name}=${shortened(cell, 200)}`;
}

function linkResult(packed) {
  const rows = packed.map((row, place) => new Row(place === 0 ? "result" : "step", row));
  rows.forEach((row, place) => {
    row.parents = packed[place][4].map((parent) => (parent < 0 ? rows[-parent] : inputs[parent]));
  });
  rows[0].steps = rows.slice(1); // each comes after every step that it is a parent of
  return rows[0];
}

// A lookup table's rows have no time, and come last.
function byTime(a, b) {
  return (a.time === null) - (b.time === null) || a.milliseconds - b.milliseconds || 0;
}

const inputs = data.inputs.map((row) => new Row("input", row));
for (const place of data.live) inputs[place].isLive = true;
const results = data.results.map(linkResult).sort(byTime);

// With the row itself, and the nearest first.
function ancestorsOf(row) {
  const ancestors = new Set([row]);
  for (const ancestor of ancestors) ancestor.parents?.forEach((parent) => ancestors.add(parent));
  return ancestors;
}

function inputsOf(row) {
  return [...ancestorsOf(row)].filter((ancestor) => ancestor.kind === "input").sort(byTime);
}

function causedBy(input) {
  const isChild = (row) => row.parents.some((parent) => input.isSameAs(parent));
  return results.filter((result) => isChild(result) || result.steps.some(isChild));
}

function byStream(rows) {
  const streams = new Map();
  for (const row of rows) {
    if (!streams.has(row.stream)) streams.set(row.stream, []);
    streams.get(row.stream).push(row);
  }
  return streams;
}
