// Getting a request through. It waits out a full queue and an outage, so callers see neither.

import { tellOutage } from "./messages.js";

const POLL_MS = 1000;
// A request that is lost so often may be what stops the server.
const MOST_LOSSES = 4;
const PROXY_HAS_NO_SERVER = [502, 503, 504];

let recovery;

/** An error whose message can be shown. It is `passing` if another try could end otherwise. */
export class Failure extends Error {
  constructor(message, passing = false) {
    super(message);
    this.passing = passing;
  }
}

/** The answer's `status`, `headers` and whole `body`. */
export async function send(url, options = {}) {
  for (let losses = 0; losses < MOST_LOSSES;) {
    await unlessAborted(recovery, options.signal);
    const answer = await fetched(url, options).catch(() => options.signal?.throwIfAborted());
    if (answer?.status === 503 && answer.headers.has("Retry-After")) {
      await pause(1000 * answer.headers.get("Retry-After") || POLL_MS);
    } else if (answer && !PROXY_HAS_NO_SERVER.includes(answer.status)) {
      return answer;
    } else {
      losses += 1;
      recovery ??= serverAnswers().then(() => (recovery = undefined));
    }
  }
  throw new Failure("The connection to the server keeps breaking off.", true);
}

export function unlessAborted(promise, signal) {
  signal?.throwIfAborted();
  const aborted = new Promise((_, reject) =>
    signal?.addEventListener("abort", () => reject(signal.reason)),
  );
  return Promise.race([promise, aborted]);
}

async function fetched(url, options) {
  const answer = await fetch(url, options);
  return { status: answer.status, headers: answer.headers, body: await answer.blob() };
}

async function serverAnswers() {
  while (!(await fetch("health").catch(() => null))?.ok) {
    tellOutage("The server does not answer. Your work is safe, and goes on when it is back.");
    await pause(POLL_MS);
  }
  tellOutage("");
}

function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}
