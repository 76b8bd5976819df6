// What is picked, and how each part of the page follows it.

const picked = { range: null, result: null, step: null, input: null, caused: [] };
let measures = new Map(); // for each stream behind the picked result, the column to show first

const timeline = new Timeline(byId("timeline"));
const controls = new TimelineControls(timeline, byId("tooltip"), { pick: pickResult, zoom });
const graph = new Graph(byId("graph"), {
  pick: (row) => (row.kind === "input" ? pickInput : pickStep)(row),
  listSteps,
});
const plot = new Plot(byId("plot"), pickInput);
const stepTable = new RowTable("step", { pick: pickStep });
const inputTable = new RowTable("input", { pick: pickInput, onList: offerColumns });
const resultSearch = new SearchBox("result", listResults);

function resultPager(name, size, pick) {
  const button = (result) => resultButton(result, result === picked.result, pick);
  const showPage = (page) => replaceKeepingFocus(byId(name), ...page.map(button));
  return new Pager(byId(`${name}-pager`), size, showPage);
}

const resultList = resultPager("results", 9, pickResult);
// The impact card stays only while its own list is being gone through.
const causedList = resultPager("caused", 5, (result) => pickResult(result, picked.input));

function showRun() {
  const states = { writing: "still being written", ended: "ended", stopped: "stopped without ending" };
  const counts = `${counted(results.length, "result")} from ${counted(inputs.length, "input")}`;
  byId("summary").textContent = `${counts} · run ${data.run.slice(0, 8)}`;
  byId("summary").title = data.run;
  byId("state").textContent = states[data.state];
  byId("losses").append(...data.losses.map((loss) => element("p", { class: "warning" }, loss)));
  byId("empty").hidden = results.length > 0;
}

function listResults() {
  const [from, to] = picked.range ?? [-Infinity, Infinity];
  const within = results.filter((result) => from <= result.milliseconds && result.span.start <= to);
  resultList.show(resultSearch.filter(within).reverse(), picked.result);
  drawTimeline();
}

function drawTimeline() {
  const { range, result: current, caused } = picked;
  timeline.draw({ results: resultList.rows, range, current, caused });
}

function zoom(range) {
  picked.range = range;
  byId("unzoom").hidden = range === null;
  controls.pointAt(null);
  listResults();
}

// The pick functions answer a user's choice. The show functions only draw.

function pickResult(result, input = null) {
  recordInAddress(result);
  showResult(result, input);
  bringIntoSight(byId("why"));
}

function pickStep(row) {
  showStep(row);
  bringIntoSight(byId("inputs-card"));
}

function pickInput(input) {
  showInput(input);
  bringIntoSight(byId("impact"));
}

function listSteps(row, first) {
  showSteps(row, first);
  byId("step-search").focus({ preventScroll: true });
  bringIntoSight(byId("steps-card"));
}

function showResult(result, input = null) {
  Object.assign(picked, { result, step: null });
  document.title = `Headwater: ${result ? `${result.id}, ` : ""}run ${data.run.slice(0, 8)}`;
  byId("explanation").hidden = !result;
  byId("missing").hidden = true;
  resultList.reveal(result);
  if (!result) return showInput(null);

  const its = inputsOf(result);
  const live = its.filter((row) => row.isLive).length;
  const steps = result.steps.length > 0 ? `, by ${counted(result.steps.length, "step")}` : "";
  const about = `${describeSpan(result)} · from ${counted(its.length, "input")}${steps}`;
  byId("result-id").textContent = result.id;
  byId("result-about").textContent = live > 0 ? `${about} · ${grouped(live)} live` : about;
  showCells(byId("result-cells"), result);
  const streams = [...byStream([result, ...result.steps, ...its])];
  measures = new Map(streams.map(([stream, rows]) => [stream, measureOf(stream, rows, result)]));
  graph.show(result, measures);
  byId("graph-frame").scrollTo(0, 0);
  showSteps(result);
  picked.input = input;
  showStep(result, its);
}

// Lists the steps behind a result or step, starting with the stream of `first`.
function showSteps(row, first = null) {
  const behind = ancestorsOf(row);
  const steps = picked.result.steps.filter((step) => step !== row && behind.has(step));
  byId("steps-card").hidden = steps.length === 0;
  byId("steps-title").textContent = row.kind === "step" ? `Steps of ${row.id}` : "Steps";
  byId("all-steps").hidden = row.kind !== "step";
  stepTable.show(steps, picked.step);
  if (first) stepTable.turnToStreamOf(first);
}

// Narrows the inputs to those of a step. The result itself has them all.
function showStep(row, its = inputsOf(row)) {
  picked.step = row.kind === "step" ? row : null;
  byId("inputs-title").textContent = picked.step ? `Inputs of ${row.id}` : "Inputs";
  byId("all-inputs").hidden = byId("step").hidden = !picked.step;
  if (picked.step) {
    byId("step-id").textContent = row.id;
    byId("step-time").textContent = row.time;
    showCells(byId("step-cells"), row);
  }
  stepTable.mark(picked.step);
  const input = its.find((candidate) => picked.input?.isSameAs(candidate)) ?? null;
  inputTable.show(its, input);
  showInput(input);
}

function showInput(input) {
  // An input that is picked in the graph may belong to another step.
  if (input && !inputTable.streams.get(input.stream)?.includes(input)) {
    picked.input = input;
    return showStep(picked.result);
  }
  picked.input = input;
  picked.caused = input ? causedBy(input) : [];
  byId("impact").hidden = !input;
  if (input) showImpact(input);
  drawTimeline();
  if (!picked.result) return;
  graph.draw([picked.step, input]);
  inputTable.mark(input);
  drawPlot();
}

function showImpact(input) {
  byId("impact-id").textContent = input.id;
  showCells(byId("impact-cells"), input);
  const live = data.state === "stopped" ? "Live when its run stopped" : "Live, so it may cause more";
  const state = input.isLive ? live : "Expired";
  const caused = `It caused ${counted(picked.caused.length, "result")} on this page:`;
  byId("impact-verdict").replaceChildren(stateMark(input), `${state}. ${caused}`);
  causedList.show(picked.caused, picked.result);
}

// A table keeps the column that was last chosen for it.
function offerColumns() {
  const { stream } = inputTable;
  const options = stream.columns.flatMap((column, place) =>
    isNumeric(column) ? [new Option(`plot ${column.name}`, place)] : [],
  );
  byId("column").replaceChildren(...options);
  byId("column").hidden = options.length === 0;
  byId("column").value = stream.plotted ?? measures.get(stream);
  drawPlot();
}

function drawPlot() {
  const column = byId("column").value;
  plot.draw(inputTable.pager.rows, column === "" ? null : Number(column), picked.input);
}

function followAddress() {
  const [id, result] = [idInAddress(), resultInAddress()];
  showResult(result ?? null);
  if (id === "") return;
  byId("missing-id").textContent = id;
  byId("missing").hidden = result !== undefined;
  bringIntoSight(byId(result ? "why" : "missing"));
}

// A button that hides itself hands the focus on.
function onClick(id, act, successor) {
  byId(id).onclick = () => {
    act();
    successor().focus();
  };
}

onClick("unzoom", () => zoom(null), () => byId("timeline"));
onClick("all-inputs", () => showStep(picked.result), () => byId("inputs-card"));
onClick("all-steps", () => showSteps(picked.result), () => byId("steps-card"));
byId("impact-close").onclick = () => {
  const { input } = picked;
  showInput(null);
  (elementOf(byId("inputs"), input) ?? byId("inputs-card")).focus();
};
byId("column").onchange = () => {
  inputTable.stream.plotted = byId("column").value;
  drawPlot();
};
// The plot has the width that the table leaves, which may differ from one page of it to the next.
new ResizeObserver(drawPlot).observe(byId("plot"));
onhashchange = followAddress;
onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  stepTable.fit();
  inputTable.fit();
  drawTimeline();
  drawPlot();
};

showRun();
listResults();
followAddress();
