// All the run's results, which the server searches: a page of them as a list, and the timeline.

// The server stops when its time is up, so a page of rare results may take several requests.
async function findResults(parameters, size, options) {
  const results = [];
  for (let { next } = parameters; ; options.onProgress(0)) {
    const answer = await ask("results", { ...parameters, next, limit: size - results.length }, options);
    results.push(...answer.results);
    next = answer.next;
    if (!next || results.length === size) return { results, next };
  }
}

// Those that `before` lacks are marked as new. Returns the list to pass as that next time.
function showResultButtons(list, fresh, before, currentId, pick) {
  // A row that stays is kept, since the focus goes by it.
  const rows = fresh.map((row) => before?.find((old) => old.id === row.id) ?? row);
  const buttons = rows.map((row) => resultButton(row, row.id === currentId, pick));
  for (const button of buttons) button.classList.toggle("new", before?.includes(button.row) === false);
  replaceKeepingFocus(list, ...buttons);
  return rows;
}

class ResultList {
  static SIZE = 9;

  // `onList` gets the first result of each new page.
  constructor(follower, { pick, onList }) {
    Object.assign(this, { follower, pick, onList, search: null, rows: null, marks: [], caused: [] });
    this.timeline = new Timeline(byId("timeline"));
    const zoom = (range) => this.zoom(range);
    this.controls = new TimelineControls(this.timeline, byId("tooltip"), { pick, zoom });
    this.list = new Refresher(new Task(byId("search-status")), (options) => this.find(options));
    const counting = element("div", { class: "status", tabindex: -1 });
    byId("timeline-frame").after(counting);
    this.count = new Refresher(new Task(counting), (options) => this.mark(options));
    this.searchBox = new SearchBox("result", () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.refine({ q: this.searchBox.field.value }), 200);
    });
    this.addControls();
    onClick("unzoom", () => zoom(null), () => byId("timeline"));
    onRestyle(() => this.drawTimeline());
  }

  addControls() {
    const button = (text, onclick) => Object.assign(element("button", {}, text), { onclick });
    this.label = element("span");
    this.newest = button("« Newest", () => this.turnTo(""));
    this.older = button("Older ›", () => this.turnTo(this.next));
    byId("results-pager").append(this.label, this.newest, this.older);
    this.menu = element("select", { id: "result-view", "aria-label": "Output" });
    this.menu.onchange = () => this.refine({ view: this.menu.value });
    this.searchBox.field.before(this.menu);
  }

  turnTo(next) {
    go("results", { ...readAddress().parameters, next });
  }

  refine(changes) {
    amendAddress({ ...changes, next: "" });
    this.show(readAddress().parameters);
  }

  zoom(range) {
    const [from, to] = range?.map((time) => new Date(time).toISOString()) ?? ["", ""];
    this.controls.pointAt(null);
    this.refine({ from, to });
  }

  show({ q = "", view = "", from = "", to = "", next = "" }) {
    const search = { q, view, from, to };
    const isNewSearch = JSON.stringify(search) !== JSON.stringify(this.search);
    if (!isNewSearch && next === this.page) return;
    Object.assign(this, { search, page: next, rows: null });
    if (this.searchBox.field.value !== q) this.searchBox.field.value = q;
    byId("unzoom").hidden = !from && !to;
    this.offerViews();
    this.list.now().then(() => this.list.task.hasFailed && this.clear());
    if (isNewSearch) this.count.now();
  }

  // So that the answer to an earlier search is not taken for that of one that failed.
  clear() {
    this.count.task.stop();
    Object.assign(this, { marks: [], next: null });
    this.older.disabled = true;
    this.label.textContent = "";
    this.searchBox.say(null);
    this.drawList([]);
    this.drawTimeline();
  }

  leave() {
    clearTimeout(this.typing);
    this.search = null;
    this.list.task.stop();
    this.count.task.stop();
  }

  follow(changes) {
    if (changes.query) this.offerViews();
    this.list.follow(changes.results && !this.page);
    this.count.follow(changes.results);
  }

  get outputs() {
    const all = this.follower.query.ofKind("output");
    return all.filter(({ name }) => !this.search.view || name === this.search.view);
  }

  offerViews() {
    const names = new Set([...this.follower.query.ofKind("output").map(({ name }) => name)]);
    if (this.search.view) names.add(this.search.view);
    this.menu.replaceChildren(new Option("all outputs", ""), ...[...names].map((n) => new Option(n, n)));
    Object.assign(this.menu, { value: this.search.view, hidden: names.size < 2 });
  }

  // Of the requests. A window in sight may have its end, and so its result, beyond.
  get parameters() {
    return { ...this.search, overlapping: Boolean(this.search.to) };
  }

  async find(options) {
    const found = await findResults({ ...this.parameters, next: this.page }, ResultList.SIZE, options);
    this.next = found.next;
    this.drawList(this.follower.query.results(found.results));
    const hadFocus = [this.newest, this.older].includes(document.activeElement);
    this.newest.disabled = !this.page;
    this.older.disabled = !this.next;
    if (hadFocus && document.activeElement.disabled !== false) byId("results").firstChild?.focus();
    this.onList(this.rows[0]);
  }

  drawList(rows) {
    this.rows = showResultButtons(byId("results"), rows, this.rows, this.currentId, this.pick);
  }

  async mark(options) {
    const found = [];
    for (let next = ""; next !== null; ) {
      if (next) options.onProgress(0);
      const answer = await ask("timeline", { ...this.parameters, next, stretches: 250 }, options);
      found.push(...answer.marks);
      next = answer.next;
    }
    const { query, run } = this.follower;
    this.marks = query.results(found.map((mark) => mark.first));
    this.marks.forEach((mark, place) => (mark.weight = found[place].count));
    const total = found.reduce((sum, mark) => sum + mark.count, 0);
    this.label.textContent = counted(total, "result");
    const among = run.partial ? " among those that retention has kept" : "";
    const note = `The search finds ${grouped(total)}${among}.`;
    this.searchBox.say(this.search.q ? note : null, total === 0 && this.outputs);
    this.drawTimeline();
  }

  // `result` is null until the one with that id has been explained.
  setCurrent(id, result, caused) {
    Object.assign(this, { currentId: id, current: result, caused });
    for (const button of byId("results").children) {
      button.setAttribute("aria-current", button.row.id === id);
    }
    this.drawTimeline();
  }

  drawTimeline() {
    if (!this.search) return;
    const { from, to } = this.search;
    const own = this.marks.find((mark) => mark.id === this.currentId);
    const current = own ?? (this.current && Object.assign(this.current, { weight: 0 }));
    const results = current && !own ? [...this.marks, current] : [...this.marks];
    results.sort(byTime).reverse();
    const names = [...this.outputs, ...results.map((result) => result.stream)].map(({ name }) => name);
    this.timeline.setExtent([...new Set(names)], results);
    const ends = [from, to].map((time, end) => (time ? Date.parse(time) : this.timeline.whole[end]));
    const [low, high] = ends;
    const inSight = results.filter((result) => low <= result.milliseconds && result.span.start <= high);
    const caused = this.caused.filter((result) => names.includes(result.stream.name));
    const range = ends.every(Number.isFinite) ? ends : null;
    this.timeline.draw({ results: inSight, range, current, caused });
  }
}
