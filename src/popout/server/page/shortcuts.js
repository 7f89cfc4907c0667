// A key presses the control whose `aria-keyshortcuts` names it.

import { $$ } from "./dom.js";

const TAKES_TEXT = "select, [type=text], [type=number]";

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.target.matches(TAKES_TEXT)) return;
  const held = event.ctrlKey ? "Control+" : event.metaKey ? "Meta+" : "";
  // Alone, Shift is only how some keys are typed.
  const modifiers = held && held + (event.shiftKey ? "Shift+" : "");
  const name = modifiers + (event.key === "+" ? "Plus" : event.key.toUpperCase());
  const control = $$("[aria-keyshortcuts]").find(
    (each) => each.ariaKeyShortcuts.split(" ").includes(name) && each.checkVisibility(),
  );
  if (!control) return;
  event.preventDefault();
  control.click();
});
