// Small helpers on elements.

const blobs = new WeakMap();

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function fromTemplate(selector) {
  return $(selector).content.firstElementChild.cloneNode(true);
}

/** The value of a group of radio buttons. */
export function picked(name) {
  return $(`[name="${name}"]:checked`)?.value;
}

export function pick(name, value) {
  $(`[name="${name}"][value="${value}"]`).checked = true;
}

/** Setting the same text again would have a screen reader repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows a blob in an <img>, or with none clears it, and releases the one before. */
export function setPicture(image, blob) {
  useBlob(image, blob, (url) => (url ? (image.src = url) : image.removeAttribute("src")));
}

/** Likewise, a blob whose opacity the element takes. */
export function setMask(element, blob) {
  useBlob(element, blob, (url) => element.style.setProperty("--mask", url && `url(${url})`));
}

function useBlob(element, blob, use) {
  const earlier = blobs.get(element);
  if (earlier?.blob === blob) return;
  const url = blob ? URL.createObjectURL(blob) : "";
  blobs.set(element, { blob, url });
  use(url);
  URL.revokeObjectURL(earlier?.url);
}
