// A page with a form. Sending the form goes to the question's address, and an address that has a
// whole question asks it. A subclass has `prepare`, which fills the form's menus, and `answer`.

class QuestionForm {
  // The question is whole when it has the field `needed`.
  constructor(follower, name, needed) {
    Object.assign(this, { follower, name, needed, form: byId(`${name}-form`) });
    this.task = new Task(byId(`${name}-status`));
    this.form.onsubmit = (event) => {
      event.preventDefault();
      go(name, Object.fromEntries(new FormData(this.form)));
    };
  }

  async show(parameters) {
    const answer = byId(`${this.name}-answer`);
    this.form.reset();
    this.prepare(parameters);
    for (const field of this.form.elements) {
      if (Object.hasOwn(parameters, field.name)) field.value = parameters[field.name];
    }
    this.form.dispatchEvent(new Event("change"));
    answer.hidden = true;
    this.task.stop();
    if (!parameters[this.needed]) return;
    const question = Object.fromEntries(new FormData(this.form));
    const isAnswered = await this.task.run((options) => {
      options.onProgress(0);
      return this.answer(question, options);
    });
    if (!isAnswered) return this.task.box.firstChild && bringIntoSight(this.task.box);
    answer.hidden = false;
    bringIntoSight(answer);
  }

  leave() {
    this.task.stop();
  }

  follow() {}

  // Fills a menu of streams, and has the condition's hints follow it. A name from the address is
  // offered too, since an earlier query may have had it.
  offer(menu, streams, chosen, condition) {
    const names = new Set([...streams.map(({ name }) => name), chosen].filter(Boolean));
    menu.replaceChildren(...[...names].map((name) => new Option(name, name)));
    this.form.onchange = () => {
      const columns = this.follower.query.byName.get(menu.value)?.columns ?? [];
      const hint = columns.map(({ name }) => name).join(", ");
      byId(`${this.name}-columns`).textContent = hint && `Columns: ${hint}`;
      condition.placeholder = exampleCondition(columns, this.follower.run.last);
    };
  }
}

function exampleCondition(columns, time) {
  const key = columns.find(({ type }) => type === "BIGINT" || type === "TEXT");
  const when = time && columns.find(({ type }) => type === "TIMESTAMP");
  const terms = [
    key && `${key.name} = ${key.type === "TEXT" ? "'a'" : 7}`,
    when && `${when.name} >= '${time.slice(0, 10)}'`,
  ];
  return terms.filter(Boolean).join(" AND ");
}

// Cells as column=value, without the row's own time. Those that `isMarked` were compared.
function cellSpans({ time, row }, isMarked = () => false) {
  const cells = Object.entries(row).filter(([name, value]) => isMarked(name) || !time || value !== time);
  return cells.map(([name, value]) =>
    element("span", { class: isMarked(name) ? "id compared" : "id" }, `${name}=${spelt(value)}`, " "),
  );
}

// A row on one line, which opens to list its inputs.
function rowDetails(row, ...contents) {
  const { inputs, input_count: count } = row;
  const timeOf = ({ time }) => element("time", {}, briefTime(time));
  const line = (input) =>
    element("div", {}, element("b", { class: "id" }, input.id), timeOf(input), ...cellSpans(input));
  const about = element("span", { class: "muted" }, counted(count, "input"));
  const summary = element("summary", {}, ...contents, timeOf(row), " ", about);
  const details = element("details", {}, summary);
  details.ontoggle = () => {
    const rest = count - inputs.length;
    const more = rest > 0 ? element("div", { class: "muted" }, `and ${grouped(rest)} more`) : "";
    details.append(...inputs.map(line), more);
    details.ontoggle = null;
  };
  return details;
}
