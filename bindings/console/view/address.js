// The page's address names the picked result, as the command prints its id: #blackouts:2.

const addressOf = (result) => `#${encodeURIComponent(result.id).replaceAll("%3A", ":")}`;

const idInAddress = () => decodeId(location.hash.slice(1));

// Without an id, the latest. Undefined if the page has no such result.
function resultInAddress() {
  const id = idInAddress();
  return id === "" ? results.at(-1) : results.find((result) => result.id === id);
}

// Each new choice is an entry in the browser's history, so that Back returns to the one before.
function recordInAddress(result) {
  if (idInAddress() !== result.id) history.pushState(null, "", addressOf(result));
}
