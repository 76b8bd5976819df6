// One result with its ancestry, as a graph, a plot and two tables, which all follow what is picked.
// The pick methods answer a user's choice. The show methods only draw.

class Explanation {
  // `onShow` hears whenever the step or the input may have changed. `othersOf` gives the points of
  // other rows for a table's column.
  constructor({ onShow, othersOf = () => [] }) {
    Object.assign(this, { onShow, othersOf, result: null, step: null, input: null });
    this.measures = new Map(); // for each stream behind the result, the column to show first
    const [pickStep, pickInput] = [this.pickStep, this.pickInput].map((pick) => pick.bind(this));
    this.graph = new Graph(byId("graph"), {
      pick: (row) => (row.kind === "input" ? pickInput : pickStep)(row),
      listSteps: (row, first) => this.listSteps(row, first),
    });
    this.plot = new Plot(byId("plot"), pickInput);
    this.stepTable = new RowTable("step", { pick: pickStep });
    this.inputTable = new RowTable("input", { pick: pickInput, onList: () => this.offerColumns() });
    this.listen();
  }

  listen() {
    onClick("all-inputs", () => this.showStep(this.result), () => byId("inputs-card"));
    onClick("all-steps", () => this.showSteps(this.result), () => byId("steps-card"));
    byId("impact-close").onclick = () => {
      const { input } = this;
      this.showInput(null);
      (elementOf(byId("inputs"), input) ?? byId("inputs-card")).focus();
    };
    byId("column").onchange = () => {
      this.inputTable.stream.plotted = byId("column").value;
      this.drawPlot();
    };
    // The plot has the width that is left over, which may differ from one page of a table to the next.
    new ResizeObserver(() => this.drawPlot()).observe(byId("plot"));
    onRestyle(() => {
      this.stepTable.fit();
      this.inputTable.fit();
      this.drawPlot();
    });
  }

  pickStep(row) {
    this.showStep(row);
    bringIntoSight(byId("inputs-card"));
  }

  pickInput(input) {
    this.showInput(input);
    bringIntoSight(byId("impact"));
  }

  listSteps(row, first) {
    this.showSteps(row, first);
    byId("step-search").focus({ preventScroll: true });
    bringIntoSight(byId("steps-card"));
  }

  // The result may be null. `input` stays picked if the result has it too.
  show(result, input = null) {
    Object.assign(this, { result, step: null, inputs: result ? inputsOf(result) : [] });
    if (!result) return this.showInput(null);
    byId("result-id").textContent = result.id;
    showCells(byId("result-cells"), result);
    this.describe();
    const streams = [...byStream([result, ...result.steps, ...this.inputs])];
    this.measures = new Map(streams.map(([stream, rows]) => [stream, measureOf(stream, rows, result)]));
    this.graph.show(result, this.measures);
    byId("graph-frame").scrollTo(0, 0);
    this.showSteps(result);
    this.input = input;
    this.showStep(result, this.inputs);
  }

  describe() {
    const { result, inputs } = this;
    const live = inputs.filter((row) => row.isLive).length;
    const steps = result.steps.length > 0 ? `, by ${counted(result.steps.length, "step")}` : "";
    const about = `${describeSpan(result)} · from ${counted(inputs.length, "input")}${steps}`;
    byId("result-about").textContent = live > 0 ? `${about} · ${grouped(live)} live` : about;
  }

  // After some inputs have expired. What is picked, searched or paged to stays as it is.
  redraw() {
    this.describe();
    this.graph.draw();
    this.inputTable.pager.reveal(null);
    this.drawPlot();
  }

  // Lists the steps behind a result or step, starting with the stream of `first`.
  showSteps(row, first = null) {
    const behind = ancestorsOf(row);
    const steps = this.result.steps.filter((step) => step !== row && behind.has(step));
    byId("steps-card").hidden = steps.length === 0;
    byId("steps-title").textContent = row.kind === "step" ? `Steps of ${row.id}` : "Steps";
    byId("all-steps").hidden = row.kind !== "step";
    this.stepTable.show(steps, this.step);
    if (first) this.stepTable.turnToStreamOf(first);
  }

  // Narrows the inputs to those of a step. The result itself has them all.
  showStep(row, its = inputsOf(row)) {
    this.step = row.kind === "step" ? row : null;
    byId("inputs-title").textContent = this.step ? `Inputs of ${row.id}` : "Inputs";
    byId("all-inputs").hidden = byId("step").hidden = !this.step;
    if (this.step) {
      byId("step-id").textContent = row.id;
      byId("step-time").textContent = row.time;
      showCells(byId("step-cells"), row);
    }
    this.stepTable.mark(this.step);
    const input = its.find((candidate) => this.input?.isSameAs(candidate)) ?? null;
    this.inputTable.show(its, input);
    this.showInput(input);
  }

  showInput(input) {
    this.input = input;
    // An input that is picked in the graph may belong to another step.
    if (input && !this.inputTable.streams.get(input.stream)?.includes(input)) {
      return this.showStep(this.result);
    }
    byId("impact").hidden = !input;
    if (input) {
      byId("impact-id").textContent = input.id;
      showCells(byId("impact-cells"), input);
    }
    this.onShow();
    if (!this.result) return;
    this.graph.draw([this.step, input]);
    this.inputTable.mark(input);
    this.drawPlot();
  }

  // A table keeps the column that was last chosen for it.
  offerColumns() {
    const { stream } = this.inputTable;
    const options = stream.columns.flatMap((column, place) =>
      isNumeric(column) ? [new Option(`plot ${column.name}`, place)] : [],
    );
    byId("column").replaceChildren(...options);
    byId("column").hidden = options.length === 0;
    byId("column").value = stream.plotted ?? this.measures.get(stream);
    this.drawPlot();
  }

  drawPlot() {
    if (!this.result) return;
    const { stream, pager } = this.inputTable;
    const column = byId("column").value === "" ? null : Number(byId("column").value);
    const groups = [this.result, ...this.result.steps]
      .map((row) => row.parents.filter((parent) => parent.stream === stream))
      .filter((group) => group.length > 0);
    const [tests, others] = [testsOf(stream, column), this.othersOf(stream, column)];
    this.plot.draw(pager.rows, column, this.input, { tests, others, groups });
  }
}

// Of an input, in a run that is in this state.
function describeState(input, runState) {
  if (!input.isLive) return "Expired";
  return runState === "stopped" ? "Live when its run stopped" : "Live, so it may cause more";
}

const RUN_STATES = {
  writing: "still being written",
  ended: "ended",
  stopped: "stopped without ending",
};
