// The server's answers, by request. Each update asks for all it needs, and the rest is cancelled.

import { post } from "./api.js";
import { changed } from "./updates.js";

// Of those that are no longer needed, so that undo and a change of view are instant.
const MOST_SPARE = 24;
const MOST_SPARE_BYTES = 100e6;

const answers = new Map();
const needed = new Set();
const identities = new WeakMap();
let lastIdentity = 0;

/** Gives `{pending: true}` at first, and in a later update what `post` gave, or a `failure`. */
export function ask(request) {
  const key = keyOf(request);
  const answer = answers.get(key) ?? start(request);
  answers.delete(key);
  answers.set(key, answer);
  needed.add(answer);
  return answer;
}

/** Ends an update. */
export function sweep() {
  let [count, bytes] = [0, 0];
  for (const [key, answer] of [...answers].reverse()) {
    if (needed.has(answer)) continue;
    count += 1;
    bytes += answer.picture?.size ?? 0;
    if (answer.pending || answer.failure || count > MOST_SPARE || bytes > MOST_SPARE_BYTES) {
      answer.controller.abort();
      answers.delete(key);
    }
  }
  needed.clear();
}

/** An answer that no update cancels. */
export async function obtain(request, signal) {
  const known = answers.get(keyOf(request));
  return known?.picture || known?.facts ? known : post(request, signal);
}

export function discard(test) {
  for (const [key, answer] of answers) {
    if (!test(answer)) continue;
    answer.controller.abort();
    answers.delete(key);
  }
}

/** Equal for requests with the same answer. */
export function keyOf({ photo, ...rest }) {
  return JSON.stringify([photo.id, rest], (_, value) =>
    value instanceof Blob ? identityOf(value) : value,
  );
}

function identityOf(blob) {
  if (!identities.has(blob)) identities.set(blob, (lastIdentity += 1));
  return identities.get(blob);
}

function start(request) {
  const answer = { request, pending: true, controller: new AbortController() };
  post(request, answer.controller.signal)
    .catch((failure) => ({ failure }))
    .then((outcome) => {
      Object.assign(answer, outcome, { pending: false });
      if (!answer.controller.signal.aborted) changed();
    });
  return answer;
}
