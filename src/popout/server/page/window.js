// The tool that moves a crop's window, and resizes it by its corners. It keeps the window's shape.

import { current, fix } from "./batch.js";
import { withWindow } from "./fixes.js";
import {
  boxAround,
  centreOf,
  confined,
  cornersOf,
  distance,
  holds,
  minus,
  moved,
  sizeOf,
} from "./geometry.js";
import { settings } from "./settings.js";
import { viewport } from "./viewport.js";

// In CSS pixels.
const CORNER_REACH = 22;
const LEAST_SIDE = 24;
const KEY_STEP = 6;

let [shape, box] = [];

export const WINDOW_TOOL = {
  guide: "Drag the window or a corner to change just this crop.",
  keys: "Arrow keys move the window. With Shift they resize it.",
  cursor(point) {
    const corner = cornerAt(point);
    if (corner >= 0) return corner % 2 ? "nesw-resize" : "nwse-resize";
    return holds(box, point) ? "move" : "grab";
  },
  begin(start) {
    const [first, corner] = [box, cornerAt(start)];
    if (corner < 0 && !holds(first, start)) return undefined;
    return {
      move(point) {
        const by = minus(point, start);
        this.window = corner < 0 ? confined(moved(first, by), limits()) : pulled(first, corner, by);
      },
      end() {
        if (this.window) commit(this.window);
      },
    };
  },
  nudge(direction, resizes) {
    const by = direction.map((sign) => sign * Math.max(1, KEY_STEP / viewport.scale));
    const next = resizes ? grown(box, 2 * (by[0] - by[1])) : moved(box, by);
    commit(confined(next, limits()), `${current.id} ${shape.aspect}`);
  },
};

/** Tells the tool which crop is on the stage. */
export function adjust(crop) {
  ({ shape, box } = crop);
}

function commit(window, gesture) {
  fix((fixes) => withWindow(fixes, shape.aspect, window), [current], gesture);
}

function cornerAt(point) {
  const reach = Math.min(CORNER_REACH / viewport.scale, Math.min(...sizeOf(box)) / 3);
  return cornersOf(box).findIndex((corner) => distance(corner, point) < reach);
}

/** Padding lets a window reach beyond the photo, but always hold a part of it. */
function limits() {
  const { size } = current.facts;
  const beyond = sizeOf(box).map((side) => (settings.pad ? Math.floor(side * 0.9) : 0));
  return [-beyond[0], -beyond[1], size[0] + beyond[0], size[1] + beyond[1]];
}

function sized(width) {
  const bounded = Math.max(width, (LEAST_SIDE / viewport.scale) * Math.max(1, shape.ratio));
  return [bounded, bounded / shape.ratio];
}

function grown(first, by) {
  const size = sized(sizeOf(first)[0] + by);
  return moved([0, 0, ...size], minus(centreOf(first), centreOf([0, 0, ...size])));
}

/** The opposite corner stays where it is. */
function pulled(first, corner, by) {
  const corners = cornersOf(first);
  const [anchor, bounds] = [corners[(corner + 2) % 4], limits()];
  const signs = minus(corners[corner], anchor).map(Math.sign);
  const wanted = sizeOf(first).map((side, axis) => side + signs[axis] * by[axis]);
  const room = signs.map((sign, axis) => Math.abs(bounds[axis + 1 + sign] - anchor[axis]));
  const width = Math.max(wanted[0], wanted[1] * shape.ratio);
  const size = sized(Math.min(width, room[0], room[1] * shape.ratio));
  const far = anchor.map((at, axis) => at + signs[axis] * size[axis]);
  return confined(boxAround(anchor, far), bounds);
}
