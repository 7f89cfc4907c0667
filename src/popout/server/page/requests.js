// What the page asks of the API. A preview and a download differ in nothing that finds the subject.

import { confined } from "./geometry.js";
import { Painting } from "./strokes.js";

export const PREVIEW_SIDE = 2000;
const DRAFT_SIDE = 640;
const THUMBNAIL_SIDE = 200;
const CROP_PREVIEW = "480x480";
const STILL_FORMATS = ["jpeg", "avif"];

function request(route, photo, fields, wantsFacts = false) {
  return { photo, route, fields: { ...fields, confidence: false }, wantsFacts };
}

function detection({ fixes: { finder } }) {
  return { [finder.field]: finder.name, refine: finder.refine };
}

function selection(photo) {
  const { finder, at, box, add, remove, strokes } = photo.fixes;
  return {
    ...detection(photo),
    at: at?.join(),
    box: box?.join(),
    add: add.map(String),
    remove: remove.map(String),
    strokes: strokes.length ? new Painting(strokes) : undefined,
    keep: finder.largest ? "largest" : "all",
  };
}

export function facts(photo) {
  return request("preview", photo, selection(photo), true);
}

/** The photo as the server reads it: upright, and in a format that browsers show. */
export function picture(photo, side) {
  return request("preview", photo, { ...detection(photo), show: "photo", side });
}

export function thumbnail(photo) {
  return picture(photo, THUMBNAIL_SIDE);
}

export function draft(photo) {
  return request("preview", photo, { ...selection(photo), show: "draft", side: DRAFT_SIDE });
}

export function matte(photo, side) {
  return request("preview", photo, { ...selection(photo), show: "matte", side });
}

/** A choice whose answer is not shown. It has the server fetch the model and analyse the photo. */
export function rehearsal(photo) {
  return request("preview", photo, { ...detection(photo), box: "0,0,100%,100%", side: 1 });
}

export function mapPreview(photo, refine) {
  return request("preview", photo, { ...detection(photo), refine, show: "map" });
}

export function map(photo, refine) {
  return request("detect", photo, { ...detection(photo), refine });
}

export function mask(photo) {
  return request("detect", photo, { ...selection(photo), alpha: true });
}

export function cutout(photo, settings) {
  const format = formatFor(photo, settings, settings.cutout.background === "transparent");
  return request("cutout", photo, { ...selection(photo), ...settings.cutout, format });
}

export function crop(photo, settings, shape) {
  const format = formatFor(photo, settings, photo.facts.transparent);
  return request("crop", photo, { ...framing(photo, settings, shape), size: shape.size, format });
}

export function cropPreview(photo, settings, shape) {
  const fields = { ...framing(photo, settings, shape), size: CROP_PREVIEW, format: "webp" };
  return request("crop", photo, fields);
}

export function cropFacts(photo, settings, shape) {
  return request("crop", photo, framing(photo, settings, shape), true);
}

/** The window that the user dragged, if any. Without padding it stays within the photo. */
export function windowOf(photo, { pad }, shape) {
  const box = photo.fixes.windows[shape.aspect];
  return box && (pad ? box : confined(box, [0, 0, ...photo.facts.size]));
}

function framing(photo, settings, shape) {
  const window = windowOf(photo, settings, shape)?.join();
  const frame = window ? { window } : { aspect: shape.aspect, ...settings.framing };
  return { ...selection(photo), ...frame, pad: settings.pad };
}

function formatFor(photo, { format }, transparent) {
  const losesAlpha = transparent && format === "jpeg";
  const losesFrames = photo.facts.animated && STILL_FORMATS.includes(format);
  return losesAlpha || losesFrames ? "png" : format;
}
