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

  // Without the row's own time, which is shown beside it, and with other times last.
  get summary() {
    const columns = this.stream.columns;
    const isTime = (place) => Number(columns[place].type === "TIMESTAMP");
    return [...columns.keys()]
      .filter((place) => !isTime(place) || this.cells[place] !== this.time)
      .sort((a, b) => isTime(a) - isTime(b))
      .map((place) => `${columns[place].name}=${briefCell(this.cells[place], columns[place])}`)
      .join(" ");
  }

  matches(text) {
    return [this.id, this.time, ...this.cells].some((cell) => cell?.toLowerCase().includes(text));
  }
}

function briefCell(cell, column) {
  if (cell === null) return "NULL";
  if (column.type === "DOUBLE PRECISION") return String(Number(Number(cell).toPrecision(6)));
  return cell.slice(0, 200);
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

function inputsOf(row) {
  const ancestors = new Set([row]);
  for (const ancestor of ancestors) ancestor.parents?.forEach((parent) => ancestors.add(parent));
  return [...ancestors].filter((ancestor) => ancestor.kind === "input").sort(byTime);
}

// If a change of the query gave its table other columns, one input may be here with each set.
function causedBy(input) {
  const isSame = (row) =>
    row.kind === "input" && row.suffix === input.suffix && row.stream.name === input.stream.name;
  const isChild = (row) => row.parents.some(isSame);
  return results.filter((result) => isChild(result) || result.steps.some(isChild));
}

// A whole id finds that row alone, and not those whose ids start with it.
function search(rows, text) {
  const wanted = text.trim().toLowerCase();
  if (wanted === "") return rows;
  const named = rows.filter((row) => row.id.toLowerCase() === wanted);
  return named.length > 0 ? named : rows.filter((row) => row.matches(wanted));
}
