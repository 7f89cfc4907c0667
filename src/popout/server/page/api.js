// The server's routes. A photo is uploaded when first needed, and again if the server has lost it.

import { Failure, send, unlessAborted } from "./connection.js";
import { sentence } from "./messages.js";

const MOST_UPLOADS = 3;
const [GONE, NO_MODEL] = [410, 424];

const tokens = new WeakMap();
const withdrawals = new WeakMap();

/** Its methods, models and limits, once `introduce` has ended. */
export const server = {};

export async function introduce() {
  Object.assign(server, await json(await checked(await send("api/methods"))));
}

/** From a request (see requests.js) to its `facts`, or to its `picture` and any `warning`. */
export async function post({ photo, route, fields, wantsFacts }, stopped) {
  if (!withdrawals.has(photo)) withdrawals.set(photo, new AbortController());
  const signal = AbortSignal.any([stopped, withdrawals.get(photo).signal]);
  const headers = { Accept: wantsFacts ? "application/json" : "image/*" };
  for (let uploads = 1; ; uploads += 1) {
    if (!tokens.has(photo)) tokens.set(photo, upload(photo));
    const token = tokens.get(photo);
    const form = { photo: await unlessAborted(token, signal), ...fields };
    const answer = await submit(route, form, { headers, signal });
    if (answer.status === GONE && uploads < MOST_UPLOADS) {
      if (tokens.get(photo) === token) tokens.delete(photo);
      continue;
    }
    await checked(answer);
    const warning = answer.headers.get("Popout-Warning");
    return wantsFacts ? { facts: await json(answer) } : { picture: answer.body, warning };
  }
}

/** Cancels a photo's requests, and has the server drop its copy, which would otherwise expire. */
export function withdraw(photo) {
  withdrawals.get(photo)?.abort();
  withdrawals.delete(photo);
  const token = tokens.get(photo);
  tokens.delete(photo);
  token?.then((token) => submit("forget", { photo: token })).catch(() => {});
}

async function upload(photo) {
  try {
    return (await json(await checked(await submit("photos", { file: photo.file })))).photo;
  } catch (failure) {
    tokens.delete(photo);
    throw failure;
  }
}

/** A field may be a list, for repeats, or have a method `blob` that makes its file. */
async function submit(route, fields, options) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat()) {
      if (value instanceof File) await checkFile(name, value);
      body.append(name, (await value.blob?.()) ?? value);
    }
  }
  return send(`api/${route}`, { method: "POST", body, ...options });
}

/** Either fault would break the upload off, which looks as if the server were gone. */
async function checkFile(field, file) {
  const refuse = (cause) => {
    throw new Failure(inWords(`${field}: ${cause}`));
  };
  if (file.size > server.max_megabytes * 1e6) {
    refuse(`larger than the limit of ${server.max_megabytes} megabytes`);
  }
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => refuse("the file has moved or changed since it was added"));
}

async function checked(answer) {
  const { status } = answer;
  if (status < 400) return answer;
  const { detail = `the server failed, with status ${status}`, damaged } = await json(answer).catch(
    () => ({}),
  );
  const cause = damaged ? detail.replace(/: .*/, ": the file is damaged or incomplete") : detail;
  throw new Failure(inWords(cause), status >= 500 || [408, GONE, NO_MODEL].includes(status));
}

/** The server starts with the field at fault, and the page shows which photo that is. */
function inWords(detail) {
  return sentence(detail.replace(/^file: (is )?/, "").replace(/^background:/, "the background:"));
}

async function json(answer) {
  return JSON.parse(await answer.body.text());
}
