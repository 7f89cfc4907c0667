// All that the user has said about one photo. Fixes never change; each function makes new ones.

import { distance } from "./geometry.js";
import { covers } from "./strokes.js";

const UNTOUCHED = { at: null, box: null, add: [], remove: [], strokes: [], approved: false };

/** `finder` is the method or model, as in finder.js. `windows` has dragged crops by aspect. */
export function noFixes(finder) {
  return { ...UNTOUCHED, finder, windows: {} };
}

export function isSelected({ at, box, add, remove, strokes }) {
  return Boolean(at || box || add.length || remove.length || strokes.length);
}

export function isFixed(fixes) {
  return isSelected(fixes) || Object.keys(fixes.windows).length > 0;
}

/** Choosing starts the selection afresh. `choice` is `{at}` or `{box}`. */
export function withChoice(fixes, choice) {
  return { ...fixes, ...UNTOUCHED, ...choice };
}

/** The latest word counts, so a click undoes clicks within `reach` and strokes against it. */
export function withClick(fixes, point, adds, reach) {
  const isElsewhere = (earlier) => distance(earlier, point) > reach;
  const [add, remove] = [fixes.add, fixes.remove].map((points) => points.filter(isElsewhere));
  (adds ? add : remove).push(point);
  const strokes = fixes.strokes.filter((stroke) => stroke.adds === adds || !covers(stroke, point));
  const at = fixes.at && (adds || distance(fixes.at, point) > 0) ? fixes.at : null;
  return edited(fixes, adds, { at, add, remove, strokes });
}

export function withStroke(fixes, stroke) {
  return edited(fixes, stroke.adds, { strokes: [...fixes.strokes, stroke] });
}

/** Keeping only the largest object would drop whatever is added beside it. */
function edited(fixes, adds, changes) {
  const finder = adds && fixes.finder.largest ? { ...fixes.finder, largest: false } : fixes.finder;
  return { ...fixes, ...changes, finder, approved: false };
}

/** Without a box, the window is automatic again. */
export function withWindow(fixes, aspect, box) {
  const { [aspect]: _, ...others } = fixes.windows;
  return { ...fixes, windows: box ? { ...others, [aspect]: box } : others };
}

/** The strokes that lead from `earlier` to `later`, or undefined if more than that has changed. */
export function strokesSince(earlier, later) {
  const same = ["finder", "at", "box", "add", "remove"].every((key) => earlier[key] === later[key]);
  const continued = earlier.strokes.every((stroke, index) => stroke === later.strokes[index]);
  return same && continued ? later.strokes.slice(earlier.strokes.length) : undefined;
}
