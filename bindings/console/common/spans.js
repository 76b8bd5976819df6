// The time that a result covers: its window if the query or its cells give that away, or else the
// time since its first input. Only the console knows the query, and so a stream's `window`.

// A result from before the query was changed may have had another.
const windowOf = ({ stream, milliseconds }) => (milliseconds < stream.since ? 0 : stream.window);

// A window's result has the window's last microsecond as its time, or in Flink its last millisecond.
const endsWindow = (result) => windowOf(result) > 0 || /\.999(999|000)Z$/.test(result.time);
const endOf = (result) => result.milliseconds + Number(endsWindow(result));

// A lookup table's rows have no time, and so never compare as earlier.
function earliestOf(rows, latest) {
  return rows.reduce((least, row) => (row.milliseconds < least ? row.milliseconds : least), latest);
}

// The column with `window_start`, or -1. Under another name, it is one that no parent precedes, and
// that gives all the results one length of window. A lone window must also be aligned as TUMBLE's.
function startColumnOf(stream, its) {
  if (!its.every(endsWindow)) return -1;
  const hasSeveralEnds = its.some((result) => result.time !== its[0].time);
  return stream.columns.findIndex((column, place) => {
    if (column.type !== "TIMESTAMP") return false;
    const startOf = (result) => Date.parse(result.cells[place]);
    const length = endOf(its[0]) - startOf(its[0]);
    const isFirst = (result) => startOf(result) <= earliestOf(result.parents, result.milliseconds);
    if (!its.every(isFirst)) return false;
    if (column.name === "window_start") return true;
    const isRegular = its.every((result) => endOf(result) - startOf(result) === length);
    return isRegular && length > 1 && (hasSeveralEnds || endOf(its[0]) % length === 0);
  });
}

function spanOf(result, startColumn) {
  const end = endOf(result);
  const window = windowOf(result);
  if (window) return { start: end - window, end, isWindow: true };
  if (startColumn >= 0) return { start: Date.parse(result.cells[startColumn]), end, isWindow: true };
  const earlier = (least, row) => earliestOf(row.parents, least);
  return { start: [result, ...result.steps].reduce(earlier, result.milliseconds), end };
}

function addSpans(results) {
  for (const [stream, its] of byStream(results)) {
    const column = startColumnOf(stream, its);
    for (const result of its) result.span = spanOf(result, column);
  }
}

function describeSpan(result) {
  const { start, end, isWindow } = result.span;
  const spelt = (time) => new Date(time).toISOString().replace("T", " ").replace(/(:00)?\.000Z|Z/, "");
  if (isWindow) return `window ${spelt(start)} to ${spelt(end)}`;
  const last = endsWindow(result) ? `until ${spelt(end)}` : `at ${result.time}`;
  return start < result.milliseconds ? `first input ${spelt(start)}, ${last}` : `at ${result.time}`;
}
