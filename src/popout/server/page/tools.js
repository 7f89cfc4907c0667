// The tools that fix a selection. gestures.js says what a tool is.

import { server } from "./api.js";
import { current, fix } from "./batch.js";
import { $ } from "./dom.js";
import { withChoice, withClick, withStroke } from "./fixes.js";
import { boxAround, clamp, distance, holds, sizeOf } from "./geometry.js";
import { notify } from "./messages.js";
import { viewport } from "./viewport.js";

// In CSS pixels.
const CLICK_REACH = 8;
const STROKE_STEP = 2;

const CLICK_KEYS = "Arrow keys move the cross, and faster with Shift. Enter clicks.";
const DRAG_KEYS = `${CLICK_KEYS} Shift+Enter starts a drag, and Enter ends it.`;

export const MOVE = {
  guide: "Drag to move. Pinch, or scroll with Ctrl, to zoom.",
  keys: "Arrow keys move the picture. Plus and minus zoom.",
};

export const TOOLS = {
  move: { ...MOVE, guide: "Is the subject right? If not, pick a tool to fix it." },
  choose: {
    guide: "Click the object that you want, or drag a box around it.",
    keys: DRAG_KEYS,
    points: true,
    begin: choosing,
  },
  add: clicker(true, "Click a part that is missing."),
  remove: clicker(false, "Click a part that should go."),
  brush: painter(true, "Paint over what is missing. Zoom in for fine work."),
  erase: painter(false, "Paint over what should go. Zoom in for fine work."),
};

function choosing(start) {
  const { size } = current.facts;
  const inside = (point) => point.map((at, axis) => clamp(Math.round(at), 0, size[axis]));
  return {
    move(point) {
      if (this.box || distance(point, start) > CLICK_REACH / viewport.scale) {
        this.box = boxAround(inside(start), inside(point));
      }
    },
    end() {
      const choice = this.box ? { box: this.box } : { at: pixelAt(start) };
      const isUsable = this.box ? Math.min(...sizeOf(this.box)) > 1 : choice.at;
      if (isUsable) fix((fixes) => withChoice(fixes, choice));
    },
  };
}

function clicker(adds, guide) {
  const click = (point) => {
    const pixel = pixelAt(point);
    if (!pixel) return;
    if (current.fixes[adds ? "add" : "remove"].length >= server.max_repeats) {
      return notify(`A photo takes ${server.max_repeats} such clicks. Use the brush for the rest.`);
    }
    fix((fixes) => withClick(fixes, pixel, adds, CLICK_REACH / viewport.scale));
  };
  const begin = (point) => ({ move: (next) => (point = next), end: () => click(point) });
  return { guide, keys: CLICK_KEYS, points: true, begin };
}

function painter(adds, guide) {
  const radius = () => $("#brush-size input").value / 2 / viewport.scale;
  const rounded = (point) => point.map((at) => Math.round(at * 10) / 10);
  const begin = (start) => {
    const stroke = { adds, radius: radius(), points: [rounded(start)], size: current.facts.size };
    return {
      stroke,
      move(point) {
        const isNew = distance(point, stroke.points.at(-1)) > STROKE_STEP / viewport.scale;
        if (isNew) stroke.points.push(rounded(point));
      },
      end: () => fix((fixes) => withStroke(fixes, stroke)),
    };
  };
  return { guide, keys: DRAG_KEYS, radius, begin };
}

/** Undefined beside the photo. */
function pixelAt(point) {
  return holds([0, 0, ...current.facts.size], point) ? point.map(Math.floor) : undefined;
}
