// Which part of the picture the stage shows. A spot is a place on the stage, in CSS pixels.

import { $ } from "./dom.js";
import { clamp, sizeOf } from "./geometry.js";
import { changed } from "./updates.js";

const MARGIN = 14;
const MOST_SCALE = 16;
const MAGNIFIED = 3;
const ZOOM_STEP = Math.SQRT2;

const surface = $("#surface");
let content = { box: [0, 0, 1, 1] };

/** The stage's size, its pixels for each of the picture's, and the spot of the picture's corner. */
export const viewport = { size: [1, 1], scale: 1, origin: [0, 0], fitted: true };

export const toSpot = (point) =>
  point.map((at, axis) => at * viewport.scale + viewport.origin[axis]);
export const toPoint = (spot) =>
  spot.map((at, axis) => (at - viewport.origin[axis]) / viewport.scale);

/** The left, top, width and height of a box on the stage, snapped so that no seam shows. */
export function toRectangle(box) {
  const edges = [...toSpot(box.slice(0, 2)), ...toSpot(box.slice(2))];
  const snapped = edges.map((edge) => Math.round(edge * devicePixelRatio) / devicePixelRatio);
  return [...snapped.slice(0, 2), ...sizeOf(snapped)];
}

/** Whether a picture of this width is drawn as squares, since it has all pixels of a close view. */
export function showsPixelsOf(width, fullSize) {
  return !viewport.fitted && viewport.scale >= MAGNIFIED && width >= fullSize[0];
}

/** `box` is all that there is to see. The zoom lasts for as long as `identity` does. */
export function frame(box, identity) {
  if (identity !== content.identity) viewport.fitted = true;
  content = { box, identity };
  settle();
}

export function pan(by) {
  viewport.origin = viewport.origin.map((at, axis) => at + by[axis]);
  settle();
  changed();
}

/** What lies at `spot` stays there. */
export function zoomTo(scale, spot = viewport.size.map((side) => side / 2)) {
  const [point, fitting] = [toPoint(spot), fittingScale()];
  viewport.scale = clamp(scale, Math.min(fitting, 1), Math.max(fitting, MOST_SCALE));
  viewport.fitted = Math.abs(viewport.scale / fitting - 1) < 1e-6;
  pan(toSpot(point).map((at, axis) => spot[axis] - at));
}

function fittingScale() {
  const sides = sizeOf(content.box);
  return Math.min(
    ...sides.map((side, axis) => Math.max(1, viewport.size[axis] - 2 * MARGIN) / side),
  );
}

/** Centres the picture along an axis where it is all in view, or else keeps it on the stage. */
function settle() {
  if (viewport.fitted) viewport.scale = fittingScale();
  viewport.origin = viewport.origin.map((at, axis) => {
    const flushAtStart = MARGIN - content.box[axis] * viewport.scale;
    const flushAtEnd = viewport.size[axis] - MARGIN - content.box[axis + 2] * viewport.scale;
    const overflows = flushAtEnd < flushAtStart;
    return overflows ? clamp(at, flushAtEnd, flushAtStart) : (flushAtStart + flushAtEnd) / 2;
  });
}

new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width) viewport.size = [contentRect.width, contentRect.height];
  changed();
}).observe(surface);

$("#zoom-in").onclick = () => zoomTo(viewport.scale * ZOOM_STEP);
$("#zoom-out").onclick = () => zoomTo(viewport.scale / ZOOM_STEP);
$("#zoom-full").onclick = () => zoomTo(1);
$("#zoom-fit").onclick = () => zoomTo(fittingScale());
