// Elements and lists. Users' text only ever becomes text nodes and attribute values.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(byId("graph").namespaceURI, tag), attributes, children);
}

// Makes what is not a button work like one. `row` is what it stands for when it is drawn again.
function pickable(node, row, pick) {
  node.setAttribute("tabindex", "0");
  node.row = row;
  node.onclick = pick;
  node.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    pick();
  };
  return node;
}

const grouped = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const briefTime = (time) => time?.replace("T", " ").replace(/(\.\d+)?Z$/, "") ?? "";
const isNumeric = (column) => ["BIGINT", "DOUBLE PRECISION", "DECIMAL"].includes(column.type);
const stateMark = (input) => element("span", { class: `mark ${input.state}`, title: input.state });

function cellNode(cell) {
  return cell === null ? element("span", { class: "null" }, "NULL") : cell;
}

function showCells(list, row) {
  const entry = (column, place) =>
    element("div", {}, element("dt", {}, column.name), element("dd", {}, cellNode(row.cells[place])));
  list.replaceChildren(...row.stream.columns.map(entry));
}

// A button that hides itself hands the focus on.
function onClick(id, act, successor) {
  byId(id).onclick = () => {
    act();
    successor().focus();
  };
}

function resultButton(result, isCurrent, pick, summary = result.summary) {
  const button = element(
    "button",
    { "aria-current": isCurrent },
    element("time", { title: result.time }, briefTime(result.time)),
    element("div", { class: "id" }, result.id),
    element("div", { class: "muted", title: summary }, summary),
  );
  button.row = result;
  button.onclick = () => pick(result);
  return button;
}

// Shows a list of any length a page at a time.
class Pager {
  constructor(bar, size, showPage) {
    Object.assign(this, { bar, size, showPage, rows: [], page: 0, label: element("span") });
    const moves = [
      ["«", "First page", () => 0],
      ["‹", "Previous page", () => this.page - 1],
      ["›", "Next page", () => this.page + 1],
      ["»", "Last page", () => this.lastPage],
    ];
    this.buttons = moves.map(([sign, name, page]) => {
      const button = element("button", { "aria-label": name, title: name }, sign);
      button.onclick = () => this.turnTo(page());
      return button;
    });
    bar.append(this.label, ...this.buttons);
  }

  get lastPage() {
    return Math.max(0, Math.ceil(this.rows.length / this.size) - 1);
  }

  show(rows, current) {
    this.rows = rows;
    this.page = 0;
    this.reveal(current);
  }

  // Stays on the page if the list lacks the row.
  reveal(row) {
    const place = this.rows.indexOf(row);
    this.turnTo(place < 0 ? this.page : Math.floor(place / this.size));
  }

  turnTo(page) {
    this.page = page;
    const first = page * this.size;
    const rows = this.rows.slice(first, first + this.size);
    const range = `${grouped(first + 1)}–${grouped(first + rows.length)}`;
    this.label.textContent = rows.length === 0 ? "None" : `${range} of ${grouped(this.rows.length)}`;
    this.bar.hidden = this.lastPage === 0 && rows.length > 0;
    const focused = this.buttons.indexOf(document.activeElement);
    this.buttons.forEach((button, place) => {
      button.disabled = page === (place < 2 ? 0 : this.lastPage);
    });
    // A disabled button cannot keep the focus, so the one that leads back takes it.
    if (this.buttons[focused]?.disabled) this.buttons[focused < 2 ? 2 : 1].focus();
    this.showPage(rows);
  }
}
