// The address says all that is shown: `?run=RUN#/PAGE?PARAMETERS`. A result's id, as the command
// prints it, may stand in place of `/results`.

const runInAddress = () => new URLSearchParams(location.search).get("run");

function readAddress() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const parameters = Object.fromEntries(new URLSearchParams(query));
  if (path === "" || path.startsWith("/")) return { page: path.slice(1) || "query", parameters };
  return { page: "results", parameters: { ...parameters, id: decodeId(path) } };
}

function addressOf(page, { id, ...rest } = {}) {
  const path = id ? encodeURIComponent(id) : `/${page}`;
  const query = String(new URLSearchParams(withoutEmpty(rest)));
  return `#${path}${query && `?${query}`}`.replaceAll("%3A", ":");
}

// A new choice is an entry in the browser's history, so that Back returns to the one before.
function go(page, parameters) {
  const address = addressOf(page, parameters);
  if (address !== location.hash) history.pushState(null, "", address);
  followAddress();
}

// For what has been shown already, and is not worth a step back.
function amendAddress(changes) {
  const { page, parameters } = readAddress();
  history.replaceState(null, "", addressOf(page, { ...parameters, ...changes }));
}

const link = (page, parameters, text) => element("a", { href: addressOf(page, parameters) }, text);
