// The view of the crops: all of them small, and one's window on the stage.

import { ask } from "./answers.js";
import { current, fix } from "./batch.js";
import { $, fromTemplate, picked, setPicture, setText } from "./dom.js";
import { downloadCrop } from "./downloads.js";
import { withWindow } from "./fixes.js";
import { sentence } from "./messages.js";
import * as requests from "./requests.js";
import { settings } from "./settings.js";
import { stagePhoto } from "./stage.js";
import { MOVE } from "./tools.js";
import { adjust, WINDOW_TOOL } from "./window.js";

const NO_SHAPE = { ...MOVE, guide: "Tick a shape under Crops." };

const figures = new Map();
let shownPhoto;

/** Gives the answers that it uses, by what to say while each is awaited. */
export function showCrops(photo) {
  const { shapes } = settings;
  if (photo !== shownPhoto) clearCrops();
  shownPhoto = photo;
  arrange(shapes);
  const previews = shapes.map((shape) => {
    const answer = ask(requests.cropPreview(photo, settings, shape));
    fill(figures.get(shape.aspect), answer, shape.aspect in photo.fixes.windows);
    return [`Cropping to ${shape.aspect}…`, answer];
  });
  const shape = shapes.find((each) => each.aspect === picked("crop"));
  const framed = shape ? ask(requests.cropFacts(photo, settings, shape)) : {};
  const box = shape && (requests.windowOf(photo, settings, shape) ?? framed.facts?.crops[0].box);
  adjust({ shape, box });
  const tool = box ? WINDOW_TOOL : shape ? MOVE : NO_SHAPE;
  const picture = stagePhoto(photo, { tool, window: box });
  const [warning] = framed.facts?.warnings ?? [];
  if (warning) setText($("#guide"), `${sentence(warning)} ${tool.guide}`);
  return { "Framing…": framed, ...Object.fromEntries(previews), "Loading the photo…": picture };
}

export function clearCrops() {
  for (const figure of figures.values()) setPicture($("img", figure), undefined);
}

/** Figures that stay are left alone, or their buttons would lose the focus. */
function arrange(shapes) {
  for (const [aspect, figure] of figures) {
    if (shapes.some((shape) => shape.aspect === aspect)) continue;
    setPicture($("img", figure), undefined);
    figure.remove();
    figures.delete(aspect);
  }
  const wasEmpty = !figures.size;
  shapes.forEach((shape, index) => {
    if (!figures.has(shape.aspect)) figures.set(shape.aspect, figureOf(shape, !wasEmpty));
    const [figure, there] = [figures.get(shape.aspect), $("#crops").children[index]];
    if (figure !== there) $("#crops").insertBefore(figure, there ?? null);
  });
  if (shapes.length && !picked("crop")) $("#crops input").checked = true;
}

function figureOf(shape, checked) {
  const { aspect, ratio } = shape;
  const figure = fromTemplate("#crop");
  figure.style.setProperty("--ratio", ratio);
  $("span", figure).textContent = aspect;
  Object.assign($("input", figure), { value: aspect, checked, ariaLabel: `The ${aspect} crop` });
  Object.assign($("[value=download]", figure), {
    ariaLabel: `Download ${aspect} crop`,
    onclick: () => downloadCrop(current, shape),
  });
  Object.assign($("[value=reset]", figure), {
    ariaLabel: `Reset ${aspect} crop`,
    onclick: () => fix((fixes) => withWindow(fixes, aspect)),
  });
  return figure;
}

function fill(figure, { picture, pending }, isDragged) {
  $("img", figure).classList.toggle("stale", pending);
  if (!pending) setPicture($("img", figure), picture);
  $("[value=reset]", figure).hidden = !isDragged;
}
