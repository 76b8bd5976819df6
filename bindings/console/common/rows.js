// Results, steps and inputs, linked by their `parents`. A result also has its `steps`, each after
// every step that it is a parent of.

class Row {
  // `suffix` is the rest of its id. Cells are text, as JavaScript would round numbers above 2^53.
  constructor(kind, stream, suffix, cells, time) {
    Object.assign(this, { kind, stream, suffix, cells });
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

// An id from an address, which may have been typed as it is.
function decodeId(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a % that escapes nothing
  }
}

// A lookup table's rows have no time, and come last.
function byTime(a, b) {
  return (a.time === null) - (b.time === null) || a.milliseconds - b.milliseconds || 0;
}

// With the row itself, and the nearest first.
function ancestorsOf(row) {
  const ancestors = new Set([row]);
  for (const ancestor of ancestors) ancestor.parents?.forEach((parent) => ancestors.add(parent));
  return ancestors;
}

function inputsOf(row) {
  return [...ancestorsOf(row)].filter((ancestor) => ancestor.kind === "input").sort(byTime);
}

function byStream(rows) {
  const streams = new Map();
  for (const row of rows) {
    if (!streams.has(row.stream)) streams.set(row.stream, []);
    streams.get(row.stream).push(row);
  }
  return streams;
}
