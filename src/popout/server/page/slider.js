// The divide between the photo and its cut-out.

import { $ } from "./dom.js";

const split = $("#split");

function place() {
  $("#comparison").style.setProperty("--split", `${split.value}%`);
  split.ariaValueText = `${split.value}% photo, ${100 - split.value}% cut-out`;
}

split.oninput = place;
place();
