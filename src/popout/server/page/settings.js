// The form: filling it with the server's choices, and reading it.

import { $ } from "./dom.js";

const form = $("#work");
const fields = form.elements;
const finders = new Map();

export function offer({ default: usual, methods, models, max_megabytes, max_megapixels }) {
  for (const model of models) finders.set(model.name, { ...model, field: "model" });
  for (const method of methods) finders.set(method.name, { ...method, field: "method" });
  const names = new Set([usual, ...finders.keys()]);
  fields.finder.replaceChildren(...[...names].map((name) => new Option(name, name)));
  adoptFinder();
  $("#limits").textContent =
    `JPEG, PNG, WebP, HEIC, AVIF, TIFF and more, up to ${max_megabytes} MB and ` +
    `${max_megapixels} megapixels. Photos go to this server and nowhere else.`;
}

export function onSettings(changed) {
  fields.finder.addEventListener("change", adoptFinder);
  form.onchange = fields.other.oninput = changed;
  form.onsubmit = (event) => event.preventDefault();
}

export function currentSettings() {
  const { field, name } = finders.get(fields.finder.value);
  const ticked = [...fields.shape].filter((shape) => shape.checked).map((shape) => shape.value);
  const other = fields.other.value && fields.other.validity.valid ? [fields.other.value] : [];
  const custom = { colour: fields.colour.value, picture: fields.picture.files[0] ?? "white" };
  return {
    finding: {
      [field]: name,
      refine: fields.refine.checked,
      keep: fields.largest.checked ? "largest" : "all",
    },
    background: custom[fields.background.value] ?? fields.background.value,
    format: fields.format.value,
    shapes: [...new Set([...ticked, ...other])],
    tight: fields.tight.checked,
  };
}

function adoptFinder() {
  const { description, refines } = finders.get(fields.finder.value);
  $("#description").textContent = description?.replaceAll("`", "") ?? "A model from popout learn.";
  fields.refine.checked = refines;
}
