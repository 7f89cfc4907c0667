// The photos that were added, as a row of radio buttons with thumbnails.

import { lane } from "./api.js";
import { $, fromTemplate, setPicture } from "./dom.js";
import { thumbnail } from "./requests.js";

const post = lane(1); // Their own lane, so that they never hold up the photo that is shown.

/** Each has its `file` and, once the server has told it, its `size`. */
export const photos = [];

export function currentPhoto() {
  return photos.find((photo) => photo.radio.checked);
}

/** Adds the files, and makes the first of them current. */
export function addPhotos(files) {
  const added = files.map((file) => {
    const label = fromTemplate("#thumbnail");
    label.title = label.querySelector("bdi").textContent = file.name;
    return { file, label, radio: label.querySelector("input"), removal: new AbortController() };
  });
  photos.push(...added);
  $("#strip").append(...added.map((photo) => photo.label));
  added[0].radio.checked = true;
  added.forEach(loadThumbnail);
}

export function removeCurrentPhoto() {
  const index = photos.indexOf(currentPhoto());
  const [removed] = photos.splice(index, 1);
  removed.removal.abort();
  setPicture(removed.label.querySelector("img"), undefined);
  removed.label.remove();
  if (photos.length) (photos[index] ?? photos.at(-1)).radio.checked = true;
}

export function retryThumbnails() {
  photos.filter((photo) => photo.label.classList.contains("failed")).forEach(loadThumbnail);
}

async function loadThumbnail(photo) {
  photo.label.classList.remove("failed");
  try {
    setPicture(
      photo.label.querySelector("img"),
      await post(thumbnail(photo), photo.removal.signal),
    );
  } catch {
    photo.label.classList.add("failed"); // The cause is told when the photo is shown.
  }
}
