// The view in which a selection is fixed. A fix shows as a quick draft, then with its real edges.

import { ask, keyOf } from "./answers.js";
import { picked } from "./dom.js";
import { strokesSince } from "./fixes.js";
import * as requests from "./requests.js";
import { neededSide, stagePhoto } from "./stage.js";
import { TOOLS } from "./tools.js";
import { changed } from "./updates.js";

// The edges wait for a pause in the clicks.
const PAUSE_MS = 200;

let shown = {}; // The `mask` of a `photo` for its `fixes`, and whether it is `finished`.
let decoding;
let latest = {}; // Fixes, and whether a pause has followed them.
let edges;

/** Gives the answers that it uses, by what to say while each is awaited. */
export function showSelection(photo) {
  const { fixes } = photo;
  const tool = TOOLS[picked("tool")];
  if (shown.photo !== photo) shown = { photo };
  const draft = ask(requests.draft(photo));
  const matte = edgesOf(photo, draft);
  // Strokes are drawn here at once, so they need no draft to replace finished edges.
  const strokes = shown.mask && strokesSince(shown.fixes, fixes);
  if (matte.picture) adopt(matte.picture, { photo, fixes, finished: true });
  else if (draft.picture && !(strokes && shown.finished)) adopt(draft.picture, { photo, fixes });
  const picture = stagePhoto(photo, { tool, fixes, mask: shown.mask, strokes });
  // It may fail without a word, as the click itself will tell why.
  const { pending } = tool.points && draft.picture ? ask(requests.rehearsal(photo)) : {};
  return {
    "Selecting…": draft,
    "Getting ready for clicks…": { pending },
    "Finishing the edges…": decoding ? { pending: true } : matte,
    "Loading the photo…": picture,
  };
}

/** One at a time. The server cannot stop one that it has begun, and two could hold all workers. */
function edgesOf(photo, draft) {
  if (latest.fixes !== photo.fixes) {
    const pause = (latest = { fixes: photo.fixes });
    setTimeout(() => {
      pause.over = true;
      changed();
    }, PAUSE_MS);
  }
  const wanted = requests.matte(photo, neededSide(photo));
  const isUnderWay = edges?.pending && !edges.controller.signal.aborted;
  const request = isUnderWay && edges.request.photo === photo ? edges.request : wanted;
  const isKnown = edges && keyOf(edges.request) === keyOf(request);
  if (isKnown || (latest.over && draft.picture)) edges = ask(request);
  return edges && keyOf(edges.request) === keyOf(wanted) ? edges : { pending: !draft.failure };
}

async function adopt(blob, about) {
  if (shown.blob === blob) return Object.assign(shown, about);
  if (decoding === blob) return;
  decoding = blob;
  const mask = await createImageBitmap(blob);
  if (decoding !== blob) return;
  decoding = undefined;
  if (shown.photo === about.photo) shown = { ...about, blob, mask };
  changed();
}
