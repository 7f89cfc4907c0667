// A key presses the control whose `aria-keyshortcuts` names it.

import { $$ } from "./dom.js";

const TAKES_TEXT = "[type=text], [type=number]";

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.target.matches(TAKES_TEXT)) return;
  const held = event.ctrlKey ? "Control+" : event.metaKey ? "Meta+" : "";
  // A letter searches in a list, and one that is held down would approve photos unseen.
  if (!held && /^[a-z]$/i.test(event.key) && (event.repeat || event.target.matches("select")))
    return;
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
