// The results that the page was made from: their list and their timeline, and which one is shown.

const shown = { range: null, caused: [] };

const timeline = new Timeline(byId("timeline"));
const controls = new TimelineControls(timeline, byId("tooltip"), { pick: pickResult, zoom });
const explanation = new Explanation({ onShow: showImpact });
const resultSearch = new SearchBox("result", listResults);

function resultPager(name, size, pick) {
  const button = (result) => resultButton(result, result === shown.result, pick);
  const showPage = (page) => replaceKeepingFocus(byId(name), ...page.map(button));
  return new Pager(byId(`${name}-pager`), size, showPage);
}

const resultList = resultPager("results", 9, pickResult);
// The impact card stays only while its own list is being gone through.
const causedList = resultPager("caused", 5, (result) => pickResult(result, explanation.input));

function showRun() {
  const counts = `${counted(results.length, "result")} from ${counted(inputs.length, "input")}`;
  byId("summary").textContent = `${counts} · run ${data.run.slice(0, 8)}`;
  byId("summary").title = data.run;
  byId("state").textContent = RUN_STATES[data.state];
  byId("losses").append(...data.losses.map((loss) => element("p", { class: "warning" }, loss)));
  byId("empty").hidden = results.length > 0;
  timeline.setExtent([...new Set(results.map((result) => result.stream.name))], results);
}

function listResults() {
  const [from, to] = shown.range ?? [-Infinity, Infinity];
  const within = results.filter((result) => from <= result.milliseconds && result.span.start <= to);
  resultList.show(resultSearch.filter(within).reverse(), shown.result);
  drawTimeline();
}

function drawTimeline() {
  const { range, result: current, caused } = shown;
  timeline.draw({ results: resultList.rows, range, current, caused });
}

function zoom(range) {
  shown.range = range;
  byId("unzoom").hidden = range === null;
  controls.pointAt(null);
  listResults();
}

function pickResult(result, input = null) {
  recordInAddress(result);
  showResult(result, input);
  bringIntoSight(byId("why"));
}

function showResult(result, input = null) {
  shown.result = result;
  document.title = `Headwater: ${result ? `${result.id}, ` : ""}run ${data.run.slice(0, 8)}`;
  byId("explanation").hidden = !result;
  byId("missing").hidden = true;
  resultList.reveal(result);
  explanation.show(result, input);
}

function showImpact() {
  const { input } = explanation;
  shown.caused = input ? causedBy(input) : [];
  drawTimeline();
  if (!input) return;
  const caused = `It caused ${counted(shown.caused.length, "result")} on this page:`;
  const verdict = `${describeState(input, data.state)}. ${caused}`;
  byId("impact-verdict").replaceChildren(stateMark(input), verdict);
  causedList.show(shown.caused, shown.result);
}

function followAddress() {
  const [id, result] = [idInAddress(), resultInAddress()];
  showResult(result ?? null);
  if (id === "") return;
  byId("missing-id").textContent = id;
  byId("missing").hidden = result !== undefined;
  bringIntoSight(byId(result ? "why" : "missing"));
}

onClick("unzoom", () => zoom(null), () => byId("timeline"));
onhashchange = followAddress;
onRestyle(drawTimeline);

showRun();
listResults();
followAddress();
