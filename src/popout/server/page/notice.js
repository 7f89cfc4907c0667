// The message at the foot of the window.

import { $, setText } from "./dom.js";

const button = $("#notice button");

/** With `stop`, the message is of work under way, and its button calls that. */
export function notify(message, stop) {
  setText($("#notice p"), message);
  setText(button, stop ? "Stop" : "Close");
  button.onclick = stop ?? (() => notify(""));
}
