// The running query: its graph with each stream's figures, its SQL, and its newest results.

function briefBytes(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const unit = ["B", "KiB", "MiB", "GiB", "TiB"][power];
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${unit}`;
}

class QueryPage {
  constructor(follower) {
    this.follower = follower;
    this.graph = new QueryGraph(byId("query-graph"));
    this.newest = new Refresher(new Task(byId("newest-status")), (options) => this.listNewest(options));
  }

  show({ view }) {
    this.view = view;
    this.listed = null;
    this.drawQuery();
    this.newest.now();
    if (view) bringIntoSight(byId("sql-card"));
  }

  leave() {
    this.newest.task.stop();
  }

  follow(changes) {
    if (changes.query) this.drawQuery();
    else this.drawFigures();
    this.newest.follow(changes.results);
  }

  drawQuery() {
    const { query } = this.follower;
    this.graph.show(query);
    this.drawFigures();
    const stream = query.byName.get(this.view);
    const unknown = this.view && !stream ? `The query has no table or view ${this.view}.` : "";
    const entry = ({ name, type }) =>
      element("div", {}, element("dd", {}, name), element("dt", {}, type.toLowerCase()));
    const noSql = "-- This run's journal has no SQL. The graph is drawn from its results' ancestry.";
    byId("sql-title").textContent = stream?.name ?? "SQL";
    byId("sql-title").nextElementSibling.textContent = unknown;
    byId("sql-columns").replaceChildren(...(stream?.columns.map(entry) ?? []));
    byId("sql").textContent = stream?.sql ?? query.sql ?? noSql;
    byId("sql-links").replaceChildren(...this.linksOf(stream, query));
  }

  linksOf(stream, { sql }) {
    if (!stream) return sql ? [link("what-if", {}, "What if it were different?")] : [];
    const { name, kind } = stream;
    return [
      kind === "output" && link("results", { view: name }, "Its results"),
      kind === "table" && link("impact", { table: name }, "Impact of its rows"),
      kind !== "table" && sql && link("why-not", { view: name }, "Why is a row missing?"),
      link("query", {}, "The whole query"),
    ].filter(Boolean);
  }

  drawFigures() {
    const { streams, figures_at: time } = this.follower.run;
    this.figures = new Map(streams.map((figures) => [figures.name, figures]));
    this.graph.fill((stream) => [this.figuresOf(stream)], this.view);
    byId("figures-about").textContent = time
      ? `As of ${briefTime(time)} UTC. Pick a table or view for more.`
      : "This run has left no figures.";
  }

  figuresOf(stream) {
    const own = this.figures.get(stream.name) ?? {};
    const spelt = (value, spell) => ((value ?? null) === null ? null : spell(value));
    const lines = [
      ["rows in", spelt(own.rows_in, grouped)],
      ["rows out", spelt(own.rows_out, grouped)],
      ["rejected", spelt(own.rows_rejected, grouped), own.rows_rejected > 0],
      ["memory", spelt(own.bytes_held, briefBytes)],
      ["watermark", own.has_ended ? "ended" : spelt(own.watermark, briefTime)],
      ["held back by", own.has_ended ? null : this.laggardOf(stream)],
    ];
    const entry = ([name, value, isAlarming]) => [
      element("dt", {}, name),
      element("dd", { class: isAlarming ? "alarming" : "" }, value),
    ];
    return element("dl", {}, ...lines.filter(([, value]) => value !== null).flatMap(entry));
  }

  // The partition that is furthest behind, among the tables that the stream reads.
  laggardOf(stream) {
    const open = this.follower.query
      .upstreamOf(stream)
      .map(({ name }) => this.figures.get(name))
      .filter((figures) => (figures?.lagging_partition ?? null) !== null);
    const table = nearest(open, ({ watermark }) => (watermark ? Date.parse(watermark) : -Infinity));
    if (!table) return null;
    const partition = `partition ${table.lagging_partition}`;
    return table.name === stream.name ? partition : `${table.name}, ${partition}`;
  }

  async listNewest(options) {
    const { query } = this.follower;
    const view = query.byName.get(this.view)?.kind === "output" ? this.view : "";
    const { results } = await findResults({ view }, 8, options);
    const pick = (result) => go("results", { id: result.id, view });
    this.listed = showResultButtons(byId("newest"), query.results(results), this.listed, null, pick);
    if (results.length === 0) byId("newest").append(element("p", { class: "muted" }, "None yet."));
  }
}
