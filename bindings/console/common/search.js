// What a search finds: the rows of which every term holds. The console searches all results by the
// same rules, in result_search.cpp.

// A term is `value` or `column=value`. Either part may be in quotes, as the command prints text.
function termsOf(text) {
  const part = String.raw`"(?:[^"\\]|\\.)*"?|'[^']*'?`;
  const term = new RegExp(String.raw`(?:(${part}|[^\s=]+)\s*=\s*)?(${part}|\S+|$)`, "g");
  return [...text.matchAll(term)]
    .filter(([, , value]) => value !== "") // also one that is still being typed
    .map(([, column, value]) => ({
      column: column && unquoted(column).toLowerCase(),
      value: unquoted(value),
      isNull: /^null$/i.test(value),
    }));
}

function unquoted(text) {
  if (text.startsWith("'")) return text.replace(/^'|'$/g, "");
  if (!text.startsWith('"')) return text;
  return text.slice(1).replace(/\\(.)|"$/g, (_, escaped = "") => escaped);
}

// Integers and decimals are compared as digits, since JavaScript would round those above 2^53.
const withoutSpareZeros = (text) => (text.includes(".") ? text.replace(/\.?0*$/, "") : text);

function cellEquals(cell, column, { value, isNull }) {
  if (cell === null) return isNull;
  if (cell === value) return true;
  if (column.type === "TIMESTAMP") return cell === `${value}T00:00:00Z`;
  if (column.type === "DOUBLE PRECISION") return value !== "" && Number(cell) === Number(value);
  return isNumeric(column) && withoutSpareZeros(cell) === withoutSpareZeros(value);
}

// Finds the start of a word, but never a part of a number: 7 is not in 17, 70 or 7.5.
function wordPattern(value) {
  const start = /^\d/.test(value) ? String.raw`(?<![\p{L}\d]|\d\.)` : String.raw`(?<![\p{L}\d])`;
  const end = /\d$/.test(value) ? String.raw`(?!\.?\d)` : "";
  return new RegExp(start + value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + end, "iu");
}

const isNamed = (column, term) => column.name.toLowerCase() === term.column;

function testOf(term) {
  const hasCell = (row, test) => row.stream.columns.some((column, n) => test(row.cells[n], column));
  if (term.column !== undefined) {
    const test = (cell, column) => isNamed(column, term) && cellEquals(cell, column, term);
    return (row) => hasCell(row, test);
  }
  const word = wordPattern(term.value);
  const isTime = /^\d{4}-\d|^\d\d:\d/.test(term.value);
  const startsTime = (time) => isTime && [0, 11].some((at) => time?.startsWith(term.value, at));
  const test = (cell, column) => {
    if (cellEquals(cell, column, term)) return true;
    if (column.type === "TIMESTAMP") return startsTime(cell);
    return cell !== null && !isNumeric(column) && word.test(cell);
  };
  const namesRow = (row) => row.id.search(word) === 0;
  return (row) => namesRow(row) || startsTime(row.time) || hasCell(row, test);
}

function search(rows, text) {
  // An id may have spaces or quotes in it, and so not be a term.
  const id = text.trim().toLowerCase();
  if (id === "") return rows;
  const named = rows.filter((row) => row.id.toLowerCase() === id);
  if (named.length > 0) return named;
  const tests = termsOf(text).map(testOf);
  return rows.filter((row) => tests.every((test) => test(row)));
}

// A column that the search names and none of the streams has, if there is one.
function unknownColumn(streams, text) {
  const columns = streams.flatMap((stream) => stream.columns);
  const isUnknown = (term) => term.column && !columns.some((column) => isNamed(column, term));
  return termsOf(text).find(isUnknown)?.column;
}

// A search field, with a note that says what it hides.
class SearchBox {
  constructor(name, onChange) {
    this.field = byId(`${name}-search`);
    this.note = byId(`${name}-note`);
    this.label = element("span");
    const clear = element("button", {}, "Clear");
    this.note.append(this.label, clear);
    this.field.oninput = onChange;
    clear.onclick = () => {
      this.clear();
      this.field.focus();
      onChange();
    };
  }

  clear() {
    this.field.value = "";
  }

  filter(rows) {
    const found = search(rows, this.field.value);
    const hidden = rows.length - found.length;
    const note = `The search hides ${grouped(hidden)} of ${grouped(rows.length)}.`;
    this.say(hidden > 0 ? note : null, found.length === 0 && [...byStream(rows).keys()]);
    return found;
  }

  // Null hides the note. If nothing was found, give the streams that were searched.
  say(note, searchedInVain) {
    const text = this.field.value;
    const unknown = searchedInVain && unknownColumn(searchedInVain, text);
    let reason = unknown ? ` None has a column ${unknown}.` : "";
    if (searchedInVain && /[<>]|!=/.test(text)) reason = " A search can compare only with =.";
    this.label.textContent = note + reason;
    this.note.hidden = note === null;
  }
}
