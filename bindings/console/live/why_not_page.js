// Why a view has no such row: what became of the candidates, on the query's graph and in a list.

const VERDICTS = {
  result: ["matching", "The row is there after all"],
  different: ["different", "These came all the way, but fail"],
  dropped: ["dropped", "These were let go"],
  unmatched: ["unmatched", "A join gave these no partner"],
  rejected: ["rejected", "These were rejected"],
  waiting: ["waiting", "These are in a window or join that is still open"],
  absent: ["no candidate", "The table had no row that might have led to it"],
};

class WhyNotPage extends QuestionForm {
  constructor(follower) {
    super(follower, "why-not", "condition");
    this.graph = new QueryGraph(byId("why-not-graph"));
  }

  prepare({ view }) {
    const { query } = this.follower;
    const views = [...query.ofKind("output"), ...query.ofKind("view")];
    this.offer(this.form.elements.view, views, view, this.form.elements.condition);
  }

  async answer(question, options) {
    const { findings } = await ask("why-not", question, options);
    const none = element("p", { class: "card muted" }, "No row could have led to it.");
    byId("findings").replaceChildren(...findings.map((finding) => this.card(finding)));
    if (findings.length === 0) byId("findings").append(none);
    this.graph.show(this.follower.query);
    const at = (stream) => findings.filter(({ view }) => view === stream.name);
    this.graph.fill((stream) => at(stream).map((finding) => this.mark(finding)), null);
  }

  title({ finding, count }) {
    const word = VERDICTS[finding]?.[0] ?? finding;
    return finding === "absent" ? word : `${grouped(count)} ${word}`;
  }

  mark(finding) {
    const style = finding.finding === "result" ? "found" : "lost";
    const cause = finding.condition ? [": ", code(finding.condition)] : [];
    return element("p", { class: style }, element("b", {}, this.title(finding)), ...cause);
  }

  card(finding) {
    const { view, condition, message, count, rows } = finding;
    const verdict = VERDICTS[finding.finding]?.[1] ?? "";
    const isDropped = finding.finding !== "different";
    const cause = condition ? [isDropped ? ", as they fail " : " ", code(condition)] : [];
    // The values that were compared are named as the condition spells them.
    const words = ` ${condition ?? ""} `.replace(/[<>=!]/g, " ");
    const isCompared = (name) => words.includes(` ${name} `);
    const lines = rows.map((row) => rowDetails(row, ...cellSpans(row, isCompared)));
    if (lines.length > 0) lines[0].open = rows[0].input_count <= 5;
    const shown = count > rows.length && rows.length > 0 ? `The ${rows.length} nearest misses` : "";
    const heading = element("h2", {}, code(view), `: ${this.title(finding)}`);
    return element(
      "section",
      { class: "card finding" },
      element("div", { class: "heading" }, heading, element("span", { class: "muted" }, shown)),
      paragraph(verdict, ...cause, message ? `: ${message}` : "."),
      ...lines,
    );
  }
}
