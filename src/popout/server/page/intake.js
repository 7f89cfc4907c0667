// The three ways in which photos arrive: chosen, dropped and pasted.

import { $ } from "./dom.js";
import { PICTURE } from "./names.js";

const byName = new Intl.Collator(undefined, { numeric: true });

export function onFiles(take) {
  const input = $("#files");
  $("#choose").onclick = $("#add").onclick = () => input.click();
  input.onchange = () => {
    take([...input.files]);
    input.value = ""; // Or the same file could not be chosen again.
  };

  const highlight = (on) => document.body.classList.toggle("dropping", on);
  document.ondragover = (event) => {
    event.preventDefault();
    highlight(true);
  };
  document.ondragleave = () => highlight(false);
  document.ondrop = async (event) => {
    highlight(false);
    event.preventDefault();
    const dropped = [...event.dataTransfer.items].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? picturesIn(entry) : (item.getAsFile() ?? []);
    });
    take((await Promise.all(dropped)).flat());
  };
  // Or dragging a result would drop it in as a new photo.
  document.ondragstart = (event) => event.preventDefault();

  document.onpaste = (event) => {
    if (!event.target.matches?.("[type=text], [type=number]") || event.clipboardData.files.length) {
      take([...event.clipboardData.files]);
    }
  };
}

/** In subfolders too, and without what is hidden or cannot be opened. */
async function picturesIn(folder) {
  const [reader, entries] = [folder.createReader(), []];
  const called = (method, target) =>
    new Promise((done) => method.call(target, done, () => done([])));
  // A reader gives only some of the entries at a time.
  for (let some; (some = await called(reader.readEntries, reader)).length;) entries.push(...some);
  const found = entries
    .filter(({ name, isDirectory }) => !name.startsWith(".") && (isDirectory || PICTURE.test(name)))
    .sort((first, second) => byName.compare(first.name, second.name))
    .map((entry) => (entry.isDirectory ? picturesIn(entry) : called(entry.file, entry)));
  return (await Promise.all(found)).flat();
}
