// The results of the inputs that pass a condition, or of one input.

class ImpactPage extends QuestionForm {
  constructor(follower) {
    super(follower, "impact", "where");
    const button = (result) => resultButton(result, false, ({ id }) => go("results", { id }));
    const showPage = (page) => replaceKeepingFocus(byId("affected"), ...page.map(button));
    this.pager = new Pager(byId("affected-pager"), 10, showPage);
  }

  prepare({ table }) {
    const { elements } = this.form;
    this.offer(elements.table, this.follower.query.ofKind("table"), table, elements.where);
  }

  async answer({ table, where }, options) {
    const { query } = this.follower;
    const [id, name] = where.trim().match(/^([^.:]+)(?:\.\d+)?:\d+$/) ?? [];
    const isId = query.byName.has(name);
    const impact = await ask("impact", isId ? { id } : { table, where }, options);
    byId("affected-title").textContent = `${isId ? id : "They"} caused ${describeCount(impact)}`;
    byId("affected-note").textContent = impact.losses.join("; ");
    byId("affected-note").hidden = impact.losses.length === 0;
    this.pager.show(query.results(impact.results), null);
    byId("affected-pager").hidden ||= impact.count === 0;
  }
}
