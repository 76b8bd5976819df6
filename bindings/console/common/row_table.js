// Steps or inputs as a table, one stream at a time, that can be searched and sorted.

class RowTable {
  // `kind` is "step" or "input", and starts the ids of its elements.
  constructor(kind, { pick, onList }) {
    Object.assign(this, { kind, pick, onList, streams: new Map(), current: null, order: null });
    this.table = byId(`${kind}s`);
    this.menu = byId(`${kind}-stream`);
    this.menu.onchange = () => this.list();
    this.searchBox = new SearchBox(kind, () => this.list());
    this.pager = new Pager(byId(`${kind}s-pager`), 10, (page) => this.draw(page));
  }

  get stream() {
    return [...this.streams.keys()][this.menu.value] ?? { columns: [] };
  }

  // A search was meant for the rows that it was typed over, so new rows start without one.
  show(rows, current) {
    this.streams = byStream(rows);
    const options = [...this.streams].map(
      ([stream, its], place) => new Option(`${stream.name} (${grouped(its.length)})`, place),
    );
    this.menu.replaceChildren(...options);
    this.menu.hidden = options.length < 2;
    this.current = current;
    this.turnToStreamOf(current);
  }

  // Marks a row, or none, and turns to it even if the search or the menu hid it.
  mark(row) {
    this.current = row;
    const isHidden = this.streams.get(row?.stream)?.includes(row) && !this.pager.rows.includes(row);
    if (isHidden) this.turnToStreamOf(row);
    else this.pager.reveal(row);
  }

  turnToStreamOf(row) {
    this.menu.value = Math.max(0, [...this.streams.keys()].indexOf(row?.stream));
    this.searchBox.clear();
    this.list();
  }

  list(revealed = this.current) {
    if (this.order && !this.stream.columns.includes(this.order.column)) this.order = null;
    const found = this.searchBox.filter(this.streams.get(this.stream) ?? []);
    this.pager.show(this.sorted(found), revealed);
    this.onList?.();
  }

  // NULL and NaN come last in either direction.
  sorted(rows) {
    if (!this.order) return rows;
    const { column, sign } = this.order;
    const place = this.stream.columns.indexOf(column);
    const read = isNumeric(column) ? Number : column.type === "TIMESTAMP" ? Date.parse : String;
    const keyed = rows.map((row) => {
      const key = row.cells[place] === null ? NaN : read(row.cells[place]);
      return { row, key, isLast: Number.isNaN(key) };
    });
    keyed.sort((a, b) => a.isLast - b.isLast || sign * ((a.key > b.key) - (a.key < b.key)));
    return keyed.map(({ row }) => row);
  }

  head(column) {
    const sign = this.order?.column === column ? this.order.sign : 0;
    const button = Object.assign(element("button", { title: "Sort" }, column.name), { row: column });
    button.onclick = () => {
      this.order = sign < 0 ? null : { column, sign: sign === 0 ? 1 : -1 };
      this.list(null);
    };
    const sort = ["descending", "none", "ascending"][sign + 1];
    return element("th", { class: isNumeric(column) ? "number" : "", "aria-sort": sort }, button);
  }

  line(row) {
    const cells = row.stream.columns.map((column, place) => {
      const attributes = { class: isNumeric(column) ? "number" : "", "data-name": column.name };
      return element("td", attributes, cellNode(row.cells[place]));
    });
    const isInput = row.kind === "input";
    const attributes = { class: isInput ? row.state : "", "aria-current": row === this.current };
    const name = element("td", {}, isInput ? stateMark(row) : "", row.id);
    return pickable(element("tr", attributes, name, ...cells), row, () => this.pick(row));
  }

  draw(rows) {
    const heads = this.stream.columns.map((column) => this.head(column));
    replaceKeepingFocus(
      this.table,
      element("thead", {}, element("tr", {}, element("th", {}, this.kind), ...heads)),
      element("tbody", {}, ...rows.map((row) => this.line(row))),
    );
    this.fit();
  }

  // Rows that are too wide are folded onto several lines, so that no column is out of sight.
  fit() {
    this.table.classList.remove("folded");
    this.table.classList.toggle("folded", this.table.offsetWidth > this.table.parentNode.offsetWidth);
  }
}
