// Previews of the crops, drawn from the picture of the photo and the server's boxes.

import { $, fromTemplate } from "./dom.js";

const LONGER_SIDE = 640;

const list = $("#crops");
const before = $("#before");
let shown = { shapes: [] };

/** Without `facts`, the earlier previews stay, dimmed. */
export function showCrops(shapes, facts) {
  // Making them anew each time would take the focus from their buttons.
  if (shapes.join() !== shown.shapes.join()) list.replaceChildren(...shapes.map(figureOf));
  shown = { shapes, facts };
  draw();
}

export function clearCrops() {
  showCrops([]);
}

export function onCropDownload(download) {
  list.onclick = ({ target }) => target.matches("button") && download(target.value);
}

function figureOf(shape) {
  const figure = fromTemplate("#crop");
  const [width, height] = shape.split(":");
  const ratio = width / height;
  Object.assign(figure.querySelector("canvas"), {
    width: Math.ceil(LONGER_SIDE * Math.min(ratio, 1)),
    height: Math.ceil(LONGER_SIDE / Math.max(ratio, 1)),
    ariaLabel: `The ${shape} crop`,
  });
  Object.assign(figure.querySelector("button"), {
    value: shape,
    ariaLabel: `Download ${shape} crop`,
  });
  figure.querySelector("span").textContent = shape;
  figure.style.setProperty("--shape", ratio);
  return figure;
}

function draw() {
  const ready = shown.facts && before.complete && before.naturalWidth;
  list.querySelectorAll("canvas").forEach((canvas, index) => {
    canvas.classList.toggle("stale", !ready);
    if (!ready) return;
    const scale = before.naturalWidth / shown.facts.size[0];
    const [left, top, right, bottom] = shown.facts.crops[index].box.map((edge) => edge * scale);
    const context = canvas.getContext("2d");
    context.reset();
    context.imageSmoothingQuality = "high";
    context.drawImage(
      before,
      left,
      top,
      right - left,
      bottom - top,
      0,
      0,
      canvas.width,
      canvas.height,
    );
  });
}

before.onload = draw;
