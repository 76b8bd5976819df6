// The data that the command puts in the page, as linked rows.
//
//   inputs   [stream, rest of id, cells] each
//   results  a list of rows each, the result and then its steps:
//            [stream, rest of id, cells, time, parents]
//   parents  n is inputs[n], and -n is row n of the same result
//   live     places in `inputs`

const data = JSON.parse(document.getElementById("data").textContent);

function unpackRow(kind, [stream, suffix, cells, time]) {
  const own = kind === "step" ? suffix.replace(":", "#") : suffix;
  return new Row(kind, data.streams[stream], own, cells, time);
}

function linkResult(packed) {
  const rows = packed.map((row, place) => unpackRow(place === 0 ? "result" : "step", row));
  rows.forEach((row, place) => {
    row.parents = packed[place][4].map((parent) => (parent < 0 ? rows[-parent] : inputs[parent]));
  });
  rows[0].steps = rows.slice(1);
  return rows[0];
}

const inputs = data.inputs.map((row) => unpackRow("input", row));
for (const place of data.live) inputs[place].isLive = true;
const results = data.results.map(linkResult).sort(byTime);
addSpans(results);

function causedBy(input) {
  const isChild = (row) => row.parents.some((parent) => input.isSameAs(parent));
  return results.filter((result) => isChild(result) || result.steps.some(isChild));
}
