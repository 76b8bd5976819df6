// Requests to the console's API, which docs/console.md describes.

// A number that JavaScript would round or spell otherwise, such as 2^53 + 1 or 2.50.
class ExactNumber {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }

  valueOf() {
    return Number(this.text);
  }
}

function parseExactly(json) {
  return JSON.parse(json, (key, value, { source = String(value) } = {}) =>
    typeof value === "number" && source !== String(value) ? new ExactNumber(source) : value,
  );
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const withoutEmpty = (parameters) => Object.entries(parameters).filter(([, value]) => value);

// An address with a password in it cannot be fetched from, so this leaves that out.
async function send(path, options) {
  try {
    const response = await fetch(new URL(`api/${path}`, location.origin + location.pathname), options);
    return { response, text: await response.text() };
  } catch {
    throw Object.assign(new Error("the console does not answer"), { isOffline: true });
  }
}

// Waits for the answer, however long the work takes. A request is not broken off when `signal` is
// aborted, since only its response names the job that is then to be cancelled.
async function ask(path, parameters = {}, { signal, onProgress, body } = {}) {
  const query = new URLSearchParams(withoutEmpty({ run: runInAddress(), ...parameters }));
  let request = [`${path}?${query}`, body === undefined ? {} : { method: "POST", body }];
  for (;;) {
    const { response, text } = await send(...request);
    await pressEnded;
    const isJson = response.headers.get("Content-Type") === "application/json";
    const answer = isJson ? parseExactly(text) : { error: text };
    const job = response.status === 202 && `jobs/${answer.job}`;
    if (job && signal?.aborted) await send(job, { method: "DELETE" });
    signal?.throwIfAborted();
    if (job) {
      onProgress?.(Number(answer.progress));
      request = [job];
    } else if (response.status === 503 && isJson) {
      onProgress?.(0);
      await pause(300);
    } else if (response.ok) {
      return answer;
    } else {
      throw Object.assign(new Error(answer.error), { status: response.status });
    }
  }
}
