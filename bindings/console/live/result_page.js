// The result that the address names, beside the list of all. Its ancestry, its summary, the other
// rows of its time and the impact of an input are asked for apart, and each is shown as it comes.

class ResultPage {
  constructor(follower) {
    Object.assign(this, { follower, id: null, samples: new Map(), caused: [] });
    this.list = new ResultList(follower, {
      pick: (result) => this.pick(result),
      onList: (first) => this.openUnlessChosen(first),
    });
    this.explanation = new Explanation({
      onShow: () => this.followPicks(),
      othersOf: (table, column) => this.othersOf(table, column),
    });
    const impactBox = element("div", { class: "status", tabindex: -1 });
    byId("impact-verdict").after(impactBox);
    const boxes = ["result", "summary", "sample"].map((name) => byId(`${name}-status`));
    this.tasks = [...boxes, impactBox, element("div")].map((box) => new Task(box));
    [this.explaining, this.summarising, this.sampling, this.findingImpact] = this.tasks;
    this.liveness = new Refresher(this.tasks.at(-1), (options) => this.markLive(options));

    // The impact card stays only while its own list is being gone through.
    const pick = (result) => this.pick(result, this.explanation.input.id);
    const button = (result) => resultButton(result, result.id === this.id, pick);
    const showPage = (page) => replaceKeepingFocus(byId("caused"), ...page.map(button));
    this.causedList = new Pager(byId("caused-pager"), 5, showPage);
  }

  pick({ id }, input = "") {
    go("results", { ...readAddress().parameters, id, step: "", input });
  }

  show(parameters) {
    this.list.show(parameters);
    if (parameters.id) return this.open(parameters, true);
    this.close();
    if (this.list.rows) this.openUnlessChosen(this.list.rows[0]);
  }

  leave() {
    this.list.leave();
    this.close();
  }

  follow(changes) {
    this.list.follow(changes);
    this.liveness.follow(changes.expiries && this.explanation.inputs?.some((input) => input.isLive));
    // An alert can be on its bus a moment before it is in the journal.
    if (changes.results && this.isMissing) this.open(readAddress().parameters, false);
  }

  openUnlessChosen(first) {
    byId("empty").hidden = Boolean(first || this.id);
    if (this.id || !first) return;
    amendAddress({ id: first.id });
    this.open({ id: first.id }, false);
  }

  close() {
    Object.assign(this, { id: null, opening: null, isMissing: false, samples: new Map(), sampled: null });
    for (const task of this.tasks) task.stop();
    byId("explanation").hidden = true;
    this.explanation.show(null);
  }

  async open({ id, step, input }, isChosen) {
    if (id === this.id && id === this.explanation.result?.id && !this.explaining.isRunning) {
      this.pickInside(step, input);
      return bringIntoSight(byId("why"));
    }
    // The result before stays in its place until this one comes, so that the page does not jump.
    for (const task of this.tasks) task.stop();
    Object.assign(this, { id, isMissing: false, samples: new Map(), sampled: null });
    byId("empty").hidden = true;
    byId("explanation").inert = true;
    this.list.setCurrent(id, null, this.caused);
    const opening = (this.opening = this.explaining.run((options) => this.explain(id, options)));
    const isExplained = await opening;
    if (opening !== this.opening) return;
    Object.assign(byId("explanation"), { inert: false, hidden: !isExplained });
    byId("explanation").classList.toggle("without-ancestry", !isExplained);
    for (const part of ["standing-out", "ranges"]) byId(part).replaceChildren();
    this.explanation.show(isExplained ? this.explained : null);
    if (isExplained) this.pickInside(step, input);
    if (isChosen) bringIntoSight(byId(isExplained ? "why" : "result-status"));
    if (!this.isMissing) this.summarising.run((options) => this.summarise(id, options));
  }

  async explain(id, options) {
    const { run, query: latest } = this.follower;
    try {
      this.query = latest;
      if (run.queries > 1) this.query = new Query(await ask("query", { id }, options));
      const result = this.query.explained(await ask("why", { id }, options));
      if (run.state !== "ended") await this.findLive(result, options);
      this.explained = result;
    } catch (error) {
      if (!options.signal.aborted) this.isMissing = [400, 404].includes(error.status);
      throw error;
    }
  }

  pickInside(stepId, inputId) {
    const { explanation } = this;
    explanation.input = explanation.inputs.find((input) => input.id === inputId) ?? null;
    const { result } = explanation;
    explanation.showStep(result.steps.find((step) => step.id === stepId) ?? result);
  }

  // Gives whether any input has changed.
  async findLive(result, options) {
    const live = new Set((await ask("live", { id: result.id }, options)).live);
    const changed = inputsOf(result).filter((input) => input.isLive !== live.has(input.id));
    for (const input of changed) input.isLive = live.has(input.id);
    return changed.length > 0;
  }

  // Drawing again drops the text that the user has selected, so it is done only for a change.
  async markLive(options) {
    if (await this.findLive(this.explanation.result, options)) this.explanation.redraw();
    this.describeImpact();
  }

  async summarise(id, options) {
    const summary = await ask("summary", { id }, options);
    const inputs = new Map(this.explanation.inputs.map((input) => [input.id, input]));
    const few = summary.deciding.filter((each) => each.inputs.length <= FEW_DECIDING);
    for (const { id } of few.flatMap((each) => each.inputs)) {
      if (inputs.has(id)) inputs.get(id).isDeciding = true;
    }
    const pick = (input) => inputs.has(input.id) && this.explanation.pickInput(inputs.get(input.id));
    const button = (json) => {
      const input = this.query.row("input", json);
      const cells = input.briefCells(this.explanation.measures.get(input.stream));
      return resultButton(input, false, pick, cells.join(" "));
    };
    byId("standing-out").replaceChildren(...standingOutNodes(summary, button));
    byId("ranges").replaceChildren(...summary.tables.flatMap(tableNodes));
    if (this.explanation.result) return this.explanation.drawPlot();

    // A result with too many inputs to list can still be summed up.
    const [result] = this.query.results([summary]);
    byId("explanation").hidden = false;
    byId("result-id").textContent = id;
    byId("result-about").textContent = describeSpan(result);
    showCells(byId("result-cells"), result);
  }

  // What is known so far. If it has to be asked for, the plot is drawn again then.
  othersOf(table, column) {
    const key = JSON.stringify([table.name, column]);
    const isWanted = column !== null && this.query.sql && this.explanation.result.id === this.id;
    if (isWanted && !this.samples.has(key) && this.sampled !== key) {
      this.sampled = key;
      this.sampling.run((options) => this.sample(key, table, column, options));
    }
    const { points = [], caption = [] } = this.samples.get(key) ?? {};
    byId("key-others").replaceChildren(...caption);
    byId("key-deciding").hidden = !this.explanation.inputs.some((input) => input.isDeciding);
    byId("key-sum").hidden = !testsOf(table, column).some((test) => test.of_sum);
    return points;
  }

  // The rows of the inputs' time, and of half as long again on either side.
  async sample(key, table, column, options) {
    const own = this.explanation.inputs.filter((input) => input.stream === table && input.time);
    const [first, last] = extentOf(own.map((input) => input.milliseconds));
    const margin = (last - first) / 2 || 30 * MINUTE;
    if (own.length === 0) return;
    try {
      const [from, to] = [first - margin, last + margin].map((time) => new Date(time).toISOString());
      const parameters = { table: table.name, column: table.columns[column].name, from, to };
      const { times, values, total } = await ask("sample", parameters, options);
      const points = times.map((time, n) => ({ milliseconds: Date.parse(time), value: +values[n] }));
      const share = total > points.length ? `${grouped(points.length)} of ` : "";
      const mark = element("span", { class: "mark other" });
      this.samples.set(key, { points, caption: [mark, share + counted(total, "recorded row")] });
    } catch (error) {
      if (error.status !== 404) throw error;
      const note = element("span", { title: error.message }, "other rows were not recorded");
      this.samples.set(key, { caption: [note] });
    }
    this.explanation.drawPlot();
  }

  followPicks() {
    const { result, step, input } = this.explanation;
    if (result) amendAddress({ step: step?.id, input: input?.id });
    if (input?.id !== this.impactOf) {
      Object.assign(this, { impactOf: input?.id, caused: [], impact: null });
      this.findingImpact.stop();
    }
    if (input && !this.impact && !this.findingImpact.isRunning) {
      this.findingImpact.run(async (options) => {
        this.impact = await ask("impact", { id: input.id }, options);
        this.caused = this.follower.query.results(this.impact.results);
        this.followPicks();
      });
    }
    this.describeImpact();
    this.causedList.show(this.caused, this.caused.find(({ id }) => id === this.id));
    byId("caused-pager").hidden ||= !this.impact;
    this.list.setCurrent(this.id, result, this.caused);
  }

  describeImpact() {
    const { input } = this.explanation;
    if (!input) return;
    const caused = this.impact ? ` It caused ${describeCount(this.impact)}:` : "";
    const verdict = `${describeState(input, this.follower.run.state)}.${caused}`;
    byId("impact-verdict").replaceChildren(stateMark(input), verdict);
  }
}

function describeCount({ count, results, partial }) {
  const all = `${partial ? "at least " : ""}${counted(count, "result")}`;
  return count > results.length ? `${all}, of which these are the first ${results.length}` : all;
}
