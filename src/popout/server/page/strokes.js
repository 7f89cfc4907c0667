// A brush stroke is `{adds, radius, points}`, in the pixels of a photo, whose `size` it also has.

import { clamp, distanceToSegment } from "./geometry.js";

// The painting is no larger than its finest stroke needs, since every request carries it.
const PIXELS_PER_RADIUS = 12;
const [LEAST_SIDE, MOST_SIDE] = [1024, 4096];

const files = new WeakMap();

/** Strokes as the API takes them: white adds, black removes, and the rest is transparent. */
export class Painting {
  constructor(strokes) {
    this.strokes = strokes;
  }

  blob() {
    if (!files.has(this.strokes)) files.set(this.strokes, this.#encoded());
    return files.get(this.strokes);
  }

  #encoded() {
    const [{ size }] = this.strokes;
    const longest = Math.max(...size);
    const finest = Math.min(...this.strokes.map((stroke) => stroke.radius));
    const side = clamp((longest * PIXELS_PER_RADIUS) / finest, LEAST_SIDE, MOST_SIDE);
    const [width, height] = size.map((each) => Math.ceil(each * Math.min(1, side / longest)));
    const canvas = new OffscreenCanvas(width, height);
    // Off the GPU, so that the same strokes give the same file each time.
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.scale(width / size[0], height / size[1]);
    for (const stroke of this.strokes) {
      context.fillStyle = context.strokeStyle = stroke.adds ? "white" : "black";
      drawStroke(context, stroke);
    }
    return canvas.convertToBlob();
  }
}

export function drawStroke(context, { radius, points }) {
  context.beginPath();
  if (points.length === 1) {
    context.arc(...points[0], radius, 0, 2 * Math.PI);
    context.fill();
    return;
  }
  for (const point of points) context.lineTo(...point);
  Object.assign(context, { lineWidth: 2 * radius, lineCap: "round", lineJoin: "round" });
  context.stroke();
}

export function covers({ radius, points }, point) {
  return points.some(
    (start, index) => distanceToSegment(point, start, points[index + 1] ?? start) <= radius,
  );
}
