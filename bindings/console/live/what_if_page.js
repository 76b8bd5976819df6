// What another query would have given: its SQL, to be edited, and the results that differ.

class WhatIfPage extends QuestionForm {
  constructor(follower) {
    super(follower, "what-if", "sql");
    const showPage = (page) => byId("differences").replaceChildren(...page.map(this.line));
    this.pager = new Pager(byId("differences-pager"), 15, showPage);
    this.draft = null; // SQL that has been edited, which outlasts a look at another page
    this.form.elements.sql.oninput = ({ target }) => (this.draft = target.value);
    byId("what-if-reset").onclick = () => {
      this.draft = null;
      go("what-if", {});
    };
    this.form.elements.sql.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.form.requestSubmit();
    };
  }

  prepare() {
    const { sql } = this.form.elements;
    sql.value = this.draft ?? this.follower.query.sql ?? "";
    sql.placeholder = "This run's journal has no SQL, so there is none to compare with.";
  }

  follow(changes) {
    if (changes.query && !readAddress().parameters.sql) this.prepare();
  }

  async answer({ sql, from, to }, options) {
    const answer = await ask("what-if", { from, to }, { ...options, body: sql });
    const { added, removed, differences } = answer;
    const counts = `${counted(added, "result")} added, ${grouped(removed)} removed`;
    const isCut = added + removed > differences.length;
    const note = [answer.note, isCut && `these are the first ${differences.length}`].filter(Boolean);
    byId("differences-title").textContent = added + removed > 0 ? counts : "No result differs";
    byId("differences-note").textContent = note.join("; ");
    byId("differences-note").hidden = note.length === 0;
    this.pager.show(differences, null);
    byId("differences-pager").hidden ||= differences.length === 0;
  }

  // An added result is in no journal, and its number is only that of the comparison.
  line(difference) {
    const { change, id } = difference;
    const sign = element("b", { class: change }, change === "added" ? "+ added" : "− removed");
    const name = change === "added" ? id.replace(/:\d+$/, "") : link("results", { id }, id);
    return rowDetails(difference, sign, element("b", { class: "id" }, name), ...cellSpans(difference));
  }
}
