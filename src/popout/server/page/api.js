// Talking to the server. Whatever goes wrong is thrown as an Error whose message can be shown.

const MOST_TRIES = 60;

let maxMegabytes = Infinity;

/** The methods, models and limits of the server. */
export async function fetchChoices() {
  const choices = await (await send("api/methods", {})).json();
  maxMegabytes = choices.max_megabytes;
  return choices;
}

/** The names of the models that the server is downloading now. */
export async function fetchDownloads() {
  const answer = await fetch("api/methods").catch(() => null);
  return answer?.ok ? (await answer.json()).downloading : [];
}

/** A function from a request (see requests.js) to its answer, with at most `width` in flight. */
export function lane(width) {
  const waiting = [];
  let free = width;
  return async (request, signal) => {
    if (free) free -= 1;
    else await new Promise((start) => waiting.push(start));
    try {
      return await post(request, signal);
    } finally {
      if (waiting.length) waiting.shift()();
      else free += 1;
    }
  };
}

async function post({ route, fields, json }, signal) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) body.append(name, value);
  }
  await Promise.all([...body.values()].filter((value) => value instanceof File).map(checkFile));
  const headers = { Accept: json ? "application/json" : "image/*" };
  try {
    const answer = await send(`api/${route}`, { method: "POST", body, headers, signal });
    return await (json ? answer.json() : answer.blob()).catch(unreachable);
  } catch (error) {
    // The server calls a picture by its field, and the user knows it by its name.
    throw new Error(error.message.replace(/^\w+(?=: )/, (field) => fields[field]?.name ?? field));
  }
}

/** Either fault would break the upload off, which looks as if the server were gone. */
async function checkFile(file) {
  if (file.size > maxMegabytes * 1e6) {
    throw new Error(`${file.name}: larger than the limit of ${maxMegabytes} megabytes`);
  }
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error(`${file.name}: cannot be read; it is a folder, or has moved or changed`);
    });
}

async function send(url, options) {
  for (let tries = 1; ; tries += 1) {
    const answer = await fetch(url, options).catch(unreachable);
    if (answer.ok) return answer;
    if (answer.status !== 503 || tries === MOST_TRIES) {
      const failure = await answer.json().catch(() => null);
      throw new Error(failure?.detail ?? `The server failed, with status ${answer.status}.`);
    }
    const seconds = Number(answer.headers.get("Retry-After") ?? NaN);
    await new Promise((go) => setTimeout(go, 1000 * (Number.isNaN(seconds) ? 1 : seconds)));
  }
}

function unreachable() {
  throw new Error("The server does not answer. Is popout serve still running?");
}
