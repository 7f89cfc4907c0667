// Saving the server's pictures, byte for byte.

import { obtain } from "./answers.js";
import { examples, gather, results } from "./archives.js";
import { current, photos } from "./batch.js";
import { $ } from "./dom.js";
import { counted, notify, tellProgress } from "./messages.js";
import { fileName, stems } from "./names.js";
import * as requests from "./requests.js";
import { standingOf } from "./review.js";
import { settings } from "./settings.js";
import { zipped } from "./zip.js";

const RELEASE_AFTER_MS = 60_000; // A page cannot tell when the browser has saved a file.

const underWay = new Map();

export function downloadCrop(photo, shape) {
  downloadOne(requests.crop(photo, settings, shape), shape.aspect);
}

export function downloadMap(photo, kind) {
  downloadOne(requests.map(photo, kind === "refined"), `${photo.fixes.finder.name}_${kind}`);
}

function downloadOne(request, tag) {
  const { file } = request.photo;
  run(async (signal, tell) => {
    tell(`Preparing ${file.name}…`);
    const { picture } = await obtain(request, signal);
    save(picture, fileName(stems([file])[0], picture, tag));
  });
}

/** The button shows that it is busy, and keeps the focus, which a disabled one would lose. */
async function downloadAll(button, layout, name) {
  if (button.ariaDisabled) return notify("The ZIP file on its way will have your latest changes.");
  button.ariaDisabled = true;
  await run(async (signal, tell) => {
    const { files, missing } = await gather(layout, signal, tell);
    const doubtful = photos.filter((photo) => standingOf(photo) === "doubtful").length;
    const lines = [
      files.size ? `Saved ${counted(files.size, "picture")} in ${name}.` : "Nothing to download.",
      ...(doubtful ? [`You have not checked ${counted(doubtful, "doubtful photo")}.`] : []),
    ];
    if (files.size && missing.length)
      files.set("missing.txt", new Blob([missing.join("\n"), "\n"]));
    if (files.size) save(await zipped(files), name);
    notify(
      [lines.join(" ") + (missing.length ? " These are missing:" : ""), ...missing].join("\n"),
    );
  });
  button.ariaDisabled = null;
}

/** Shows the progress of `work`, lets the user stop it, and tells of its failure. */
async function run(work) {
  const stopper = new AbortController();
  notify("");
  try {
    await work(stopper.signal, (words) => showProgress(underWay.set(stopper, words)));
  } catch (error) {
    if (!stopper.signal.aborted) notify(`Not downloaded. ${error.message}`);
  }
  underWay.delete(stopper);
  showProgress(underWay);
}

function showProgress(jobs) {
  tellProgress([...jobs.values()].join("\n"), () => jobs.forEach((_, stopper) => stopper.abort()));
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_AFTER_MS);
}

$("#download-cutout").onclick = () => downloadOne(requests.cutout(current, settings));
$("#download-mask").onclick = () => downloadOne(requests.mask(current), "mask");
$("#download-all").onclick = (event) => downloadAll(event.currentTarget, results, "popout.zip");
$("#download-masks").onclick = (event) =>
  downloadAll(event.currentTarget, examples, "examples.zip");
