// The settings that apply to all photos. None of them changes what a photo's subject is.

import { $, $$, pick, setText } from "./dom.js";
import { clamp } from "./geometry.js";
import { load, save } from "./store.js";
import { changed } from "./updates.js";

const NUMBER = String.raw`\s*(\d*[.,]?\d+)\s*`;
const SHAPE = new RegExp(`^${NUMBER}([:/x×])${NUMBER}$`, "i");
// Below this, 4x5 is an aspect and no size in pixels.
const LEAST_PIXELS = 32;
const MOST_RATIO = 100;

const form = $("#shared");
const fields = form.elements;
const controls = $$("select, input:not([type=file])", form);
const isTicked = (control) => ["radio", "checkbox"].includes(control.type);
const keyOf = (control) => (isTicked(control) ? `${control.name}=${control.value}` : control.name);
const stateOf = (control) => (isTicked(control) ? "checked" : "value");

let backdrop;

/** `cutout` and `framing` hold fields of requests. */
export let settings;

export async function restoreSettings() {
  const saved = await load("settings");
  form.reset();
  for (const control of controls) {
    const value = saved.get("shared")?.[keyOf(control)];
    if (value !== undefined) control[stateOf(control)] = value;
  }
  backdrop = saved.get("backdrop");
  read();
}

function read() {
  const { background, colour, frame, margin, width, height, fill, framing, pad, format } =
    Object.fromEntries(new FormData(form));
  const other = shapeOf(fields.other.value);
  const ticked = $$("[name=shape]:checked", form).map((shape) => shapeOf(shape.value));
  settings = {
    cutout: {
      background: { colour, picture: backdrop ?? "white" }[background] ?? background,
      ...{
        trim: { margin: `${Number(margin)}%` },
        canvas: { canvas: `${Number(width)}x${Number(height)}`, fill: `${Number(fill)}%` },
      }[frame],
      shadow: fields.shadow.checked,
    },
    shapes: [
      ...ticked.filter((shape) => shape.aspect !== other?.aspect),
      ...(other ? [other] : []),
    ],
    framing: { tight: framing === "tight", head: framing === "head" },
    pad: pad || undefined,
    format: format || undefined,
  };
  $("#other-hint").hidden = Boolean(other) || !fields.other.value.trim();
  setText($("#backdrop button"), backdrop?.name ?? "Choose a background");
}

/** From text such as "3 : 2" or "1080x1350". Undefined if it is neither an aspect nor a size. */
function shapeOf(text) {
  const [, first, sign, second] = SHAPE.exec(text.replaceAll(",", ".")) ?? [];
  const sides = [first, second].map(Number);
  const ratio = sides[0] / sides[1];
  if (!(ratio >= 1 / MOST_RATIO && ratio <= MOST_RATIO)) return undefined;
  const inPixels = sides.every((side) => Number.isInteger(side) && side >= LEAST_PIXELS);
  const size = inPixels && !":/".includes(sign) ? sides.join("x") : undefined;
  return { aspect: size ?? sides.join(":"), ratio, size };
}

function adopt({ target }) {
  if (target.type === "number" && !target.validity.valid) {
    target.value = clamp(Math.round(target.value || target.defaultValue), target.min, target.max);
  }
  if (target === fields.picture && target.files.length) {
    [backdrop] = target.files;
    save("settings", "backdrop", backdrop);
  }
  const states = controls.map((control) => [keyOf(control), control[stateOf(control)]]);
  save("settings", "shared", Object.fromEntries(states));
  read();
  const view = target.closest("[data-shows]")?.dataset.shows;
  if (view) pick("view", view);
  changed();
}

form.onchange = fields.other.oninput = adopt;
form.onsubmit = (event) => event.preventDefault();
$("#backdrop button").onclick = () => fields.picture.click();
