// What is drawn over the picture: a veil on all but the subject, pins, and a crop's window.

import { $ } from "./dom.js";
import { cornersOf } from "./geometry.js";
import { pointer } from "./gestures.js";
import { drawStroke } from "./strokes.js";
import { showsPixelsOf, toRectangle, toSpot, viewport } from "./viewport.js";

const COLOURS = { choose: "#1559d6", add: "#14914b", remove: "#d62839" };
const FADED = 0.72;
const CHECK = 8;

const canvas = $("#overlay");
const context = canvas.getContext("2d");
const dark = matchMedia("(prefers-color-scheme: dark)");
let scene;

/** Takes the photo's `size` and the `tool`, with any of `mask`, `strokes`, `fixes` and `window`. */
export function drawOverlay(next) {
  if (!scene) requestAnimationFrame(draw);
  scene = next;
}

function draw() {
  const { size, tool, mask, strokes = [], fixes, window } = scene;
  const { drag = {}, spot, byKeys } = pointer;
  scene = undefined;
  const [width, height] = viewport.size.map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  if (mask) drawVeil(size, mask, drag.stroke ? [...strokes, drag.stroke] : strokes);
  if (fixes) drawFixes(drag.box ? { box: drag.box, add: [], remove: [] } : fixes);
  if (window) drawWindow(size, drag.window ?? window);
  if (spot && tool.radius) outline(circle(spot, tool.radius() * viewport.scale));
  if (spot && byKeys && tool.begin && !tool.nudge) outline(cross(spot, 12));
}

function drawVeil(size, mask, strokes) {
  const kind = $("#veil").value;
  const photo = rectangle([0, 0, ...size]);
  const fill = (style, operation) => {
    Object.assign(context, { fillStyle: style, globalCompositeOperation: operation });
    context.fill(photo);
  };
  context.save();
  context.clip(photo);
  context.imageSmoothingEnabled = !showsPixelsOf(mask.width, size);
  context.drawImage(mask, ...toRectangle([0, 0, ...size]));
  context.save();
  context.transform(viewport.scale, 0, 0, viewport.scale, ...viewport.origin);
  for (const stroke of strokes) {
    context.globalCompositeOperation = stroke.adds ? "source-over" : "destination-out";
    context.fillStyle = context.strokeStyle = "white";
    drawStroke(context, stroke);
  }
  context.restore();
  context.globalAlpha = kind === "faded" ? FADED : 1;
  if (kind === "mask") fill("black", "destination-over");
  else fill(checks(), "source-out");
  context.restore();
}

function checks() {
  const tile = new OffscreenCanvas(2 * CHECK, 2 * CHECK).getContext("2d");
  const shades = dark.matches ? ["#4a4b50", "#37383c"] : ["#fff", "#e4e4e4"];
  for (const [column, row] of cornersOf([0, 0, 1, 1])) {
    tile.fillStyle = shades[column ^ row];
    tile.fillRect(column * CHECK, row * CHECK, CHECK, CHECK);
  }
  return context.createPattern(tile.canvas, "repeat");
}

function drawFixes({ at, box, add, remove }) {
  if (box) outline(rectangle(box), COLOURS.choose, "white");
  for (const [kind, points] of Object.entries({ choose: at ? [at] : [], add, remove })) {
    for (const point of points) drawPin(toSpot(point.map((pixel) => pixel + 0.5)), kind);
  }
}

function drawPin(spot, kind) {
  Object.assign(context, { fillStyle: COLOURS[kind], strokeStyle: "white", lineWidth: 2 });
  context.fill(circle(spot, 8));
  context.stroke(circle(spot, 8));
  context.stroke(kind === "choose" ? circle(spot, 1) : cross(spot, 4, kind === "add"));
}

function drawWindow(size, box) {
  context.fillStyle = "#0009";
  context.fill(rectangle([0, 0, ...size]));
  context.clearRect(...toRectangle(box));
  outline(rectangle(box));
  context.fillStyle = "white";
  for (const corner of cornersOf(box)) {
    outline(circle(toSpot(corner), 6));
    context.fill(circle(toSpot(corner), 6));
  }
}

/** In two colours, to show on any photo. */
function outline(path, colour = "white", rim = "#000a") {
  Object.assign(context, { strokeStyle: rim, lineWidth: 3.5 }).stroke(path);
  Object.assign(context, { strokeStyle: colour, lineWidth: 1.5 }).stroke(path);
}

function rectangle(box) {
  const path = new Path2D();
  path.rect(...toRectangle(box));
  return path;
}

function circle(spot, radius) {
  const path = new Path2D();
  path.arc(...spot, radius, 0, 2 * Math.PI);
  return path;
}

function cross([x, y], arm, upright = true) {
  return new Path2D(`M${x - arm} ${y}h${2 * arm}` + (upright ? `M${x} ${y - arm}v${2 * arm}` : ""));
}
