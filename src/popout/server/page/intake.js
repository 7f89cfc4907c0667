// The three ways in which photos arrive: chosen, dropped and pasted.

import { $ } from "./dom.js";

export function onFiles(take) {
  const input = $("#files");
  $("#choose").onclick = () => input.click();
  input.onchange = () => {
    take([...input.files]);
    input.value = ""; // Or the same file could not be chosen again.
  };

  const highlight = (on) => document.body.classList.toggle("dropping", on);
  const isOurs = (event) => event.target.type !== "file"; // The background's input takes its own.
  document.ondragover = (event) => {
    event.preventDefault();
    highlight(isOurs(event));
  };
  document.ondragleave = () => highlight(false);
  document.ondrop = (event) => {
    highlight(false);
    if (!isOurs(event)) return;
    event.preventDefault();
    take([...event.dataTransfer.files]);
  };
  // Or dragging a result would drop it in as a new photo.
  document.ondragstart = (event) => event.preventDefault();

  document.onpaste = (event) => {
    if (event.target.type !== "text" || event.clipboardData.files.length) {
      take([...event.clipboardData.files]);
    }
  };
}
