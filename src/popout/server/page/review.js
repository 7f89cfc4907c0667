// Finding out how each photo stands, one after another, so that the user need see only some.

import { ask, discard, keyOf } from "./answers.js";
import { current, photos } from "./batch.js";
import { isFixed, isSelected } from "./fixes.js";
import * as requests from "./requests.js";
import { save } from "./store.js";
import { changed } from "./updates.js";

const TO_CHECK = ["doubtful", "empty", "failed"];

const keys = new WeakMap();

/** The current photo, and one other at a time, so that a click finds the server free. */
export function review() {
  if (current) inspect(current);
  photos.some((photo) => photo !== current && !inspect(photo));
}

export function standingOf(photo) {
  if (!isReviewed(photo)) return "pending";
  if (photo.failure) return "failed";
  if (photo.fixes.approved) return "approved";
  if (!photo.facts.found) return "empty";
  if (photo.facts.doubtful && !isSelected(photo.fixes)) return "doubtful";
  return isFixed(photo.fixes) ? "fixed" : "clear";
}

/** The facts are those of the first frame, and an animation's subject may enter later. */
export function mayBeCutOut({ found, animated }) {
  return Boolean(found || animated);
}

function needsChecking(photo) {
  return TO_CHECK.includes(standingOf(photo));
}

/** The nearest other photo that needs checking, forwards (1) or backwards (-1), in a circle. */
export function nextToCheck(direction) {
  const index = photos.indexOf(current);
  const others = [...photos.slice(index + 1), ...photos.slice(0, index)].filter(needsChecking);
  return others.at(direction > 0 ? 0 : -1);
}

export function retry() {
  discard((answer) => answer.failure);
  for (const photo of photos) if (photo.failure?.passing) photo.reviewed = undefined;
  changed();
}

/** Gives the photo its `draft`, `facts` and `thumbnail`, or a `failure`. Whether that is done. */
function inspect(photo) {
  if (isReviewed(photo)) return true;
  const found = { failure: undefined, reviewed: selectionKey(photo) };
  for (const part of ["draft", "facts", ...(photo.thumbnail ? [] : ["thumbnail"])]) {
    const { pending, failure, picture, facts } = ask(requests[part](photo));
    if (pending) return false;
    if (failure) return Boolean(Object.assign(photo, found, { failure }));
    found[part] = picture ?? facts;
  }
  const { draft, facts, thumbnail, reviewed } = Object.assign(photo, found);
  save("reviews", photo.id, { draft, facts, thumbnail, reviewed });
  return true;
}

function isReviewed(photo) {
  return photo.reviewed === selectionKey(photo);
}

function selectionKey(photo) {
  if (!keys.has(photo.fixes)) keys.set(photo.fixes, keyOf(requests.facts(photo)));
  return keys.get(photo.fixes);
}
