// From mouse, fingers and keys to the drags of a tool, and to zooming and panning.
//
// A tool's `begin(point)` gives a drag, with `move(point)` and `end()`, or else nothing, and the
// picture is panned. A click is a drag that does not move. A tool's `nudge` takes arrow keys.

import { $ } from "./dom.js";
import { clamp, distance, midpoint, minus } from "./geometry.js";
import { changed } from "./updates.js";
import { pan, toPoint, viewport, zoomTo } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [STEP, LONG_STEP] = [6, 36];
const WHEEL_PER_DOUBLING = 100;

const surface = $("#surface");
const pressed = new Map();
let [tool, owner, spaceIsHeld] = [{}, undefined, false];

/** The `spot` at which the user points, whether that is `byKeys`, and any `drag` under way. */
export const pointer = {};

/** A drag ends without effect if its tool or its photo changes. */
export function useTool(next, photo) {
  if (next !== tool || photo !== owner) pointer.drag = undefined;
  [tool, owner] = [next, photo];
  const usual = tool.begin ? "crosshair" : "grab";
  const own = pointer.spot && tool.cursor?.(toPoint(pointer.spot));
  surface.style.cursor = spaceIsHeld ? "grab" : own || usual;
  // With nothing to drag, a finger may scroll the page.
  surface.style.touchAction = !tool.begin && viewport.fitted ? "pan-y" : "none";
}

function pointAt(spot, byKeys) {
  Object.assign(pointer, { spot, byKeys });
  if (spot) pointer.drag?.move(toPoint(spot));
  changed();
}

function begin() {
  pointer.drag = tool.begin?.(toPoint(pointer.spot));
}

function end(cancelled) {
  if (!cancelled) pointer.drag?.end();
  pointer.drag = undefined;
  changed();
}

function spotOf({ clientX, clientY }) {
  const { left, top } = surface.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

surface.onpointerdown = (event) => {
  if (event.button > 1) return;
  surface.setPointerCapture(event.pointerId);
  pressed.set(event.pointerId, spotOf(event));
  end(true); // A second finger makes it a pinch.
  pointAt(spotOf(event), false);
  if (pressed.size === 1 && event.button === 0 && !spaceIsHeld) begin();
};

surface.onpointermove = (event) => {
  const [before, spot] = [pressed.get(event.pointerId), spotOf(event)];
  if (before && !pointer.drag) {
    const other = [...pressed.values()].find((each) => each !== before);
    pan(other ? minus(midpoint(spot, other), midpoint(before, other)) : minus(spot, before));
    const spread = other && distance(spot, other) / (distance(before, other) || 1);
    if (spread) zoomTo(viewport.scale * spread, midpoint(spot, other));
  }
  if (before) pressed.set(event.pointerId, spot);
  if (before || !pointer.drag) pointAt(spot, false);
};

surface.onpointerup = surface.onpointercancel = (event) => {
  if (pressed.delete(event.pointerId)) end(event.type === "pointercancel");
};
surface.onpointerleave = () => pointer.byKeys || pointAt(undefined, false);

surface.addEventListener(
  "wheel",
  (event) => {
    const zooms = event.ctrlKey || event.metaKey; // As does a pinch on a trackpad.
    if (!zooms && viewport.fitted) return;
    event.preventDefault();
    const doublings = clamp(-event.deltaY / WHEEL_PER_DOUBLING, -0.5, 0.5);
    if (zooms) zoomTo(viewport.scale * 2 ** doublings, spotOf(event));
    else pan([-event.deltaX, -event.deltaY]);
  },
  { passive: false },
);

surface.onkeydown = (event) => {
  const { key, shiftKey } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key in ARROWS) step(ARROWS[key], shiftKey);
  else if (key === "Enter" && !tool.nudge) press(shiftKey);
  else if (key === "Escape") end(true);
  else if (key === " ") spaceIsHeld = true;
  else return;
  event.preventDefault();
};
surface.onkeyup = ({ key }) => (spaceIsHeld &&= key !== " ");
surface.onfocus = () => surface.matches(":focus-visible") && pointAt(keyedSpot(), true);
surface.onblur = () => {
  spaceIsHeld = false;
  if (!pointer.byKeys) return;
  end(true);
  pointAt(undefined, false);
};

function keyedSpot() {
  return pointer.spot ?? viewport.size.map((side) => side / 2);
}

function step(direction, shifted) {
  if (tool.nudge) return tool.nudge(direction, shifted);
  if (!tool.begin) return pan(direction.map((sign) => -sign * LONG_STEP));
  const wanted = keyedSpot().map((at, axis) => at + direction[axis] * (shifted ? LONG_STEP : STEP));
  const spot = wanted.map((at, axis) => clamp(at, STEP, viewport.size[axis] - STEP));
  pan(minus(spot, wanted));
  pointAt(spot, true);
}

/** Enter clicks, or ends the drag that Shift+Enter began. */
function press(holds) {
  pointAt(keyedSpot(), true);
  if (pointer.drag) return end();
  begin();
  if (!holds) end();
}
