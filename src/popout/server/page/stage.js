// The picture in the middle of the editor, with its tool and its overlay.

import { ask } from "./answers.js";
import { $, setPicture, setText } from "./dom.js";
import { boxAround, cornersOf } from "./geometry.js";
import { useTool } from "./gestures.js";
import { drawOverlay } from "./overlay.js";
import * as requests from "./requests.js";
import { changed } from "./updates.js";
import { frame, showsPixelsOf, toRectangle, viewport } from "./viewport.js";

// Browsers decode no picture of much more.
const MOST_SIDE = 12_000;

const image = $("#picture");
let shown = {};

/** The longer side of the pictures that the present zoom needs. */
export function neededSide(photo) {
  const full = Math.min(MOST_SIDE, Math.max(...photo.facts.size));
  const isCloser = full * viewport.scale * devicePixelRatio > requests.PREVIEW_SIDE;
  const isZoomed = shown.photo === photo && !viewport.fitted;
  return isZoomed && isCloser ? full : Math.min(full, requests.PREVIEW_SIDE);
}

/** Shows the photo under a scene of overlay.js. Gives the answer that the picture comes from. */
export function stagePhoto(photo, scene) {
  const answer = ask(requests.picture(photo, neededSide(photo)));
  hold(photo, "photo", photo.thumbnail);
  if (answer.picture) setPicture(image, answer.picture);
  place({ ...scene, size: photo.facts.size });
  return answer;
}

/** Shows a finished picture, of any size. While the next is awaited, it is dimmed. */
export function stageResult(photo, { picture, pending }, tool) {
  hold(photo, "result");
  if (!pending) setPicture(image, picture);
  if (image.complete && image.naturalWidth) shown.size = [image.naturalWidth, image.naturalHeight];
  image.classList.toggle("stale", pending);
  place({ tool, size: shown.size ?? photo.facts.size });
}

export function clearStage() {
  hold();
}

function hold(photo, kind, placeholder) {
  if (shown.photo === photo && shown.kind === kind) return;
  shown = { photo, kind };
  image.classList.remove("stale");
  setPicture(image, undefined);
  setPicture(image, placeholder);
}

function place(scene) {
  const { size, tool, window } = scene;
  frame(boxAround([0, 0], size, ...(window ? cornersOf(window) : [])), `${shown.photo.id} ${size}`);
  const { scale } = viewport;
  const [left, top, width, height] = toRectangle([0, 0, ...size]).map((length) => `${length}px`);
  Object.assign(image.style, { left, top, width, height });
  image.classList.toggle("magnified", showsPixelsOf(image.naturalWidth, size));
  useTool(tool, shown.photo);
  drawOverlay(scene);
  setText($("#zoom-full"), `${Math.round(scale * 100)}%`);
  setText($("#guide"), tool.guide);
  setText($("#keys"), tool.keys);
}

image.onload = changed;
