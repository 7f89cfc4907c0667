// The lines at the foot of the window.

import { $, setText } from "./dom.js";

export const notify = (message) => setText($("#notice p"), message);
export const tellOutage = (message) => setText($("#outage p"), message);

export function tellProgress(message, stop) {
  setText($("#progress p"), message);
  $("#progress button").onclick = stop;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) =>
  text.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");

$("#notice button").onclick = () => notify("");
