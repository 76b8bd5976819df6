// What is picked, and how each part of the page follows it.

const picked = { range: null, result: null, step: null, input: null, caused: [] };
let tables = new Map(); // the inputs of the picked result or step, by stream

const timeline = new Timeline(byId("timeline"), { pick: pickResult, zoom });
const graph = new Graph(byId("graph"), (row) => (row.kind === "input" ? pickInput : pickStep)(row));
const plot = new Plot(byId("plot"), pickInput);

function resultPager(name, size) {
  const button = (result) => resultButton(result, result === picked.result, pickResult);
  const showPage = (page) => byId(name).replaceChildren(...page.map(button));
  return new Pager(byId(`${name}-pager`), size, showPage);
}

const resultList = resultPager("results", 9);
const causedList = resultPager("caused", 5);
const inputList = new Pager(byId("inputs-pager"), 10, (page) =>
  showInputTable(byId("inputs"), shownTable(), page, picked.input, pickInput),
);

const shownTable = () => [...tables.keys()][byId("table").value] ?? { columns: [] };

function showRun() {
  const states = { writing: "still being written", ended: "ended", stopped: "stopped without ending" };
  const counts = `${counted(results.length, "result")} from ${counted(inputs.length, "input")}`;
  document.title = `Headwater: run ${data.run.slice(0, 8)}`;
  byId("summary").textContent = `${counts} · run ${data.run.slice(0, 8)}`;
  byId("summary").title = data.run;
  byId("state").textContent = states[data.state];
  byId("losses").append(...data.losses.map((loss) => element("p", { class: "warning" }, loss)));
  byId("empty").hidden = results.length > 0;
  byId("explanation").hidden = results.length === 0;
}

function listResults() {
  const [from, to] = picked.range ?? [-Infinity, Infinity];
  const within = results.filter(({ milliseconds }) => from <= milliseconds && milliseconds <= to);
  resultList.show(search(within, byId("result-search").value).reverse(), picked.result);
  drawTimeline();
}

function drawTimeline() {
  const { range, result: current, caused } = picked;
  timeline.draw({ results: resultList.rows, range, current, caused });
}

function zoom(range) {
  picked.range = range;
  byId("unzoom").hidden = range === null;
  listResults();
}

function pickResult(result) {
  picked.result = result;
  history.replaceState(null, "", `#${encodeURIComponent(result.id)}`);
  byId("result-id").textContent = result.id;
  showCells(byId("result-cells"), result);
  resultList.reveal(result);
  causedList.reveal(result);
  drawTimeline();
  graph.show(result);
  byId("graph-frame").scrollTo(0, 0);
  byId("input-search").value = "";
  pickStep(result);
}

// Narrows the inputs to those of a step. The result itself has them all.
function pickStep(row) {
  const its = inputsOf(row);
  const live = its.filter((input) => input.isLive).length;
  picked.step = row.kind === "step" ? row : null;
  if (!picked.step) {
    const steps = row.steps.length > 0 ? `, by ${counted(row.steps.length, "step")}` : "";
    const about = `${row.time} · from ${counted(its.length, "input")}${steps}`;
    byId("result-about").textContent = live > 0 ? `${about} · ${grouped(live)} live` : about;
  }
  byId("inputs-title").textContent = picked.step ? `Inputs of ${row.id}` : "Inputs";
  byId("all-inputs").hidden = !picked.step;
  graph.draw([picked.step, picked.input]);

  tables = new Map();
  for (const input of its) {
    if (!tables.has(input.stream)) tables.set(input.stream, []);
    tables.get(input.stream).push(input);
  }
  const options = [...tables].map(
    ([table, rows], place) => new Option(`${table.name} (${grouped(rows.length)})`, place),
  );
  byId("table").replaceChildren(...options);
  byId("table").hidden = tables.size < 2;
  pickTable(picked.input?.stream);
}

// A table keeps the column that was last chosen for it.
function pickTable(wanted) {
  if (tables.has(wanted)) byId("table").value = [...tables.keys()].indexOf(wanted);
  const table = shownTable();
  const options = table.columns.flatMap((column, place) =>
    isNumeric(column) ? [new Option(`plot ${column.name}`, place)] : [],
  );
  byId("column").replaceChildren(...options);
  byId("column").hidden = options.length === 0;
  byId("column").value = table.plotted ?? Plot.likeliest(table, tables.get(table) ?? []);
  listInputs();
}

function listInputs() {
  inputList.show(search(tables.get(shownTable()) ?? [], byId("input-search").value), picked.input);
  drawPlot();
}

function drawPlot() {
  const column = byId("column").value;
  plot.draw(inputList.rows, column === "" ? null : Number(column), picked.input);
}

function pickInput(input) {
  picked.input = input;
  picked.caused = input ? causedBy(input) : [];
  byId("impact").hidden = !input;
  if (input) showImpact(input);
  graph.draw([picked.step, input]);
  if (input && input.stream !== shownTable()) pickTable(input.stream);
  inputList.reveal(input);
  drawPlot();
  drawTimeline();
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

function pickFromAddress() {
  const named = results.find((result) => `#${encodeURIComponent(result.id)}` === location.hash);
  if (results.length > 0) pickResult(named ?? results.at(-1));
}

byId("unzoom").onclick = () => zoom(null);
byId("impact-close").onclick = () => pickInput(null);
byId("all-inputs").onclick = () => pickStep(picked.result);
byId("result-search").oninput = listResults;
byId("input-search").oninput = listInputs;
byId("table").onchange = () => pickTable();
byId("column").onchange = () => {
  shownTable().plotted = byId("column").value;
  drawPlot();
};
onhashchange = pickFromAddress;
onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  drawTimeline();
  drawPlot();
};

showRun();
listResults();
pickFromAddress();
