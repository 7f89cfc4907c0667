// The photos and every change to them, which is saved and can be undone.

import { discard } from "./answers.js";
import { withdraw } from "./api.js";
import { noFixes } from "./fixes.js";
import { erase, load, save, SHELVES } from "./store.js";
import { changed } from "./updates.js";

/** Each has an `id`, a `file` and its `fixes`, and gets what review.js finds out. */
export const photos = [];
export let current;

const [done, undone] = [[], []];

export async function restorePhotos() {
  const [files, fixes, reviews, settings] = await Promise.all(SHELVES.map(load));
  for (const [id, file] of files) {
    if (fixes.has(id)) photos.push({ id, file, fixes: fixes.get(id), ...reviews.get(id) });
  }
  current = photos.find((photo) => photo.id === settings.get("current")) ?? photos[0];
}

export function show(photo) {
  current = photo;
  if (photo) save("settings", "current", photo.id);
  changed();
}

export function addPhotos(files, finder) {
  // Ids give the order. The fraction keeps those of two tabs apart.
  const first = Math.max(Date.now(), (photos.at(-1)?.id ?? 0) + 1) + Math.random();
  const added = files.map((file, index) => ({ id: first + index, file, fixes: noFixes(finder) }));
  added.forEach(insert);
  show(added[0]);
}

export function removePhoto(photo) {
  perform(
    () => takeOut(photo),
    () => {
      insert(photo);
      show(photo);
    },
  );
}

/** Gives photos new fixes, as one step of undo. Steps in a row with the same `gesture` are one. */
export function fix(make, targets = [current], gesture) {
  const shown = current;
  const setter = (all) => () => {
    for (const [index, photo] of targets.entries()) {
      photo.fixes = all[index];
      save("fixes", photo.id, photo.fixes);
    }
    show(shown);
  };
  const before = targets.map((photo) => photo.fixes);
  const continues = gesture && done.at(-1)?.gesture === gesture;
  perform(setter(before.map(make)), continues ? done.pop().revert : setter(before), gesture);
}

/** There is no undo of this. */
export function dropAllPhotos() {
  photos.splice(0).forEach(release);
  done.length = undone.length = 0;
  show(undefined);
}

export const canUndo = () => done.length > 0;
export const canRedo = () => undone.length > 0;

export function undo() {
  undone.push(done.pop());
  undone.at(-1).revert();
}

export function redo() {
  done.push(undone.pop());
  done.at(-1).apply();
}

function perform(apply, revert, gesture) {
  undone.splice(0, Infinity, { apply, revert, gesture });
  redo();
}

function insert(photo) {
  photos.splice(photos.findLastIndex((each) => each.id < photo.id) + 1, 0, photo);
  save("files", photo.id, photo.file);
  save("fixes", photo.id, photo.fixes);
}

function takeOut(photo) {
  const index = photos.indexOf(photo);
  photos.splice(index, 1);
  release(photo);
  erase(photo.id);
  photo.reviewed = undefined; // If it comes back, its review is saved anew.
  show(photos[index] ?? photos.at(-1));
}

function release(photo) {
  discard((answer) => answer.request.photo === photo);
  withdraw(photo);
}
