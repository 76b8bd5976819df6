// Which column of some rows holds the measurement, which is plotted and shown first. It is one that
// the query tested, if a stream's `tested` says so, and otherwise a guess.

const NAME_OF_KEY = /(^|[_. ])(id|key|code|no|number)$/i;
const CAMEL_CASE_KEY = /[a-z](Id|ID)$/;

// Whether a derived row kept the value that all its parents have, as GROUP BY keeps a key.
function isGroupedBy(child, stream, place) {
  const kept = child.stream.columns.findIndex(({ name }) => name === stream.columns[place].name);
  const parents = child.parents.filter((parent) => parent.stream === stream);
  const isShared = parents.every((parent) => parent.cells[place] === child.cells[kept]);
  return kept >= 0 && parents.length > 1 && isShared;
}

const testsOf = (stream, place) =>
  stream.tested?.filter(({ column }) => column === stream.columns[place]?.name) ?? [];

// Of equals, the last, since keys tend to come first. Null if no column has numbers.
function measureOf(stream, rows, result) {
  const children = [result, ...result.steps];
  const merit = (place) => {
    const { name, type } = stream.columns[place];
    const varies = rows.some((row) => row.cells[place] !== rows[0].cells[place]);
    const isAllZero = !varies && Number(rows[0].cells[place] ?? NaN) === 0;
    const isNamedKey = NAME_OF_KEY.test(name) || CAMEL_CASE_KEY.test(name);
    const isGroupKey = children.some((child) => isGroupedBy(child, stream, place));
    // Nothing but zeros is more likely the reason for an alert than a coincidence.
    const guess = -8 * isNamedKey - 4 * isGroupKey + 3 * isAllZero + 2 * varies + (type !== "BIGINT");
    const tests = testsOf(stream, place);
    // A test of one value, such as meter = 7, only chooses the rows.
    const isTelling = tests.length > 0 && (varies || isAllZero || rows.length === 1);
    return 20 * isTelling + 7 * (isTelling && tests.some(({ threshold }) => threshold !== null)) + guess;
  };
  const places = [...stream.columns.keys()].filter((place) => isNumeric(stream.columns[place]));
  return nearest(places.reverse(), (place) => -merit(place));
}
