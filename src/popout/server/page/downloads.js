// Saving the server's pictures, byte for byte.

import { obtain } from "./answers.js";
import { fileName, stems } from "./names.js";
import { notify } from "./notice.js";
import * as requests from "./requests.js";
import { zipped } from "./zip.js";

const RELEASE_AFTER_MS = 60_000; // A page cannot tell when the browser has saved a file.

let packing = false;

export async function downloadOne(request, tag) {
  const { file, format = "png" } = request.fields;
  const name = fileName(stems([file])[0], format, tag);
  notify(`Preparing ${name}…`);
  try {
    save(await obtain(request), name);
    notify("");
  } catch (error) {
    notify(`Not downloaded. ${error.message}`);
  }
}

/** The cut-outs and crops of all photos, in one ZIP file. What cannot be made is listed. */
export async function downloadAll(photos, settings) {
  if (packing) return;
  packing = true;
  const stopper = new AbortController();
  const [files, failures] = [new Map(), new Set()];
  try {
    for (const [index, stem] of stems(photos.map((photo) => photo.file)).entries()) {
      notify(`Preparing photo ${index + 1} of ${photos.length}…`, () => stopper.abort());
      for (const [name, request] of outputs(photos[index], stem, settings)) {
        await obtain(request, stopper.signal).then(
          (blob) => files.set(name, blob),
          (error) => failures.add(error.message),
        );
        stopper.signal.throwIfAborted();
      }
    }
    if (files.size) save(await zipped(files), "popout.zip");
    const wanted = photos.length * (1 + settings.shapes.length);
    notify(
      failures.size
        ? [`Downloaded ${files.size} of ${wanted} pictures.`, ...failures].join("\n")
        : "",
    );
  } catch (error) {
    notify(stopper.signal.aborted ? "" : error.message);
  } finally {
    packing = false;
  }
}

function outputs(photo, stem, settings) {
  return [
    [`cutouts/${fileName(stem, settings.format)}`, requests.cutout(photo, settings)],
    ...settings.shapes.map((shape) => [
      `crops/${fileName(stem, settings.format, shape)}`,
      requests.crop(photo, settings, shape),
    ]),
  ];
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_AFTER_MS);
}
