// Small helpers on elements.

const blobs = new WeakMap();

export const $ = (selector) => document.querySelector(selector);

export function fromTemplate(selector) {
  return $(selector).content.firstElementChild.cloneNode(true);
}

/** Setting the same text again would have a screen reader repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows a blob in an <img>, or with none clears it, and releases the one before. */
export function setPicture(image, blob) {
  if (blobs.get(image) === blob) return;
  blobs.set(image, blob);
  URL.revokeObjectURL(image.src);
  if (blob) image.src = URL.createObjectURL(blob);
  else image.removeAttribute("src");
}
