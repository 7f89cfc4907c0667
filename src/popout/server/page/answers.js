// The answers that the page needs now. All others are cancelled and forgotten, so none is stale.

import { lane } from "./api.js";

const post = lane(2);
let entries = [];

/**
 * Takes requests by name, and gives an entry for each: `{}` at first, later `{value}` or `{error}`.
 * Calls `onSettled` whenever an entry changes.
 */
export function need(requests, onSettled) {
  const named = Object.entries(requests)
    .filter(([, request]) => request)
    .map(([name, request]) => [name, entryOf(request) ?? start(request, onSettled)]);
  const needed = named.map(([, entry]) => entry);
  for (const entry of entries) if (!needed.includes(entry)) entry.controller.abort();
  entries = needed;
  return Object.fromEntries(named);
}

/** The entry of a request, without asking for it. */
export function known(request) {
  return entryOf(request) ?? {};
}

/** An answer that no change of settings cancels. */
export async function obtain(request, signal) {
  return known(request).value ?? post(request, signal);
}

export function forgetFailures() {
  entries = entries.filter((entry) => !entry.error);
}

function start(request, onSettled) {
  const entry = { request, controller: new AbortController() };
  post(request, entry.controller.signal)
    .then(
      (value) => (entry.value = value),
      (error) => (entry.error = error),
    )
    .then(() => entry.controller.signal.aborted || onSettled());
  return entry;
}

function entryOf(request) {
  return entries.find((entry) => same(entry.request, request));
}

/** Files are compared by identity, which JSON would lose. */
function same(first, second) {
  return (
    JSON.stringify(first) === JSON.stringify(second) &&
    Object.entries(first.fields).every(
      ([name, value]) => !(value instanceof File) || value === second.fields[name],
    )
  );
}
