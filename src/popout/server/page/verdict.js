// How the current photo stands, and what the user can say about it as a whole.

import { current, fix, photos, removePhoto, show } from "./batch.js";
import { $, setText } from "./dom.js";
import { isFixed, noFixes } from "./fixes.js";
import { mayBeCutOut, nextToCheck, standingOf } from "./review.js";

const FOLLOWED = " What you select in the first frame is followed through the rest.";

export function showVerdict(photo) {
  const standing = standingOf(photo);
  setText($("#name"), photo.file.name);
  setText($("#size"), photo.facts ? sizeInWords(photo.facts) : "");
  $("#verdict").dataset.standing = standing;
  setText($("#verdict"), inWords(standing, photo.facts) + (photo.facts?.animated ? FOLLOWED : ""));
  $("#approve").ariaPressed = photo.fixes.approved;
  $("#approve").disabled = !photo.facts || standing === "failed";
  $("#reset").disabled = !isFixed(photo.fixes);
  $("#download-mask").disabled = $("#approve").disabled;
  $("#download-cutout").disabled = $("#approve").disabled || !mayBeCutOut(photo.facts);
}

function sizeInWords({ size, frames, animated }) {
  const extent = animated ? `, ${frames} frames` : `, only the first of ${frames} pages`;
  return size.join(" × ") + (frames ? extent : "");
}

function inWords(standing, facts) {
  // Rounded down, or a doubtful result could show the very threshold.
  const confidence = `${Math.floor(Math.round(facts?.confidence * 1000) / 10)}% confidence`;
  return {
    pending: "",
    clear: `Subject found, with ${confidence}.`,
    fixed: "Fixed by you.",
    approved: "Approved by you.",
    doubtful: `Doubtful, with ${confidence}. Fix it, or say that it looks good.`,
    empty: "No subject found. Use Choose or the brush to mark one.",
    failed: "This photo failed.",
  }[standing];
}

$("#approve").onclick = ({ detail }) => {
  if (detail > 1) return; // The second click would approve the next photo, unseen.
  fix((fixes) => ({ ...fixes, approved: !fixes.approved }));
  if (current.fixes.approved) show(nextToCheck(1) ?? current);
};
$("#reset").onclick = () => fix((fixes) => noFixes(fixes.finder));
$("#remove").onclick = ({ detail }) => {
  if (detail > 1) return;
  removePhoto(current);
  if (!photos.length) queueMicrotask(() => $("#choose").focus());
};
