// What goes into a ZIP file of all photos.

import { keyOf, obtain } from "./answers.js";
import { photos } from "./batch.js";
import { Failure } from "./connection.js";
import { fileName, PICTURE, stems } from "./names.js";
import * as requests from "./requests.js";
import { mayBeCutOut } from "./review.js";
import { settings } from "./settings.js";

const NO_SUBJECT = new Failure("No subject was found.");
const NO_EXAMPLE = new Failure("Only still photos are examples for learning.");

// A layout gives the parts of a photo. Each has a `folder`, perhaps a `tag`, and a `source`, which
// is a request, a file or a failure.

export function results(photo, facts) {
  return [
    {
      folder: "cutouts",
      source: mayBeCutOut(facts) ? requests.cutout(photo, settings) : NO_SUBJECT,
    },
    ...settings.shapes.map((shape) => ({
      folder: "crops",
      tag: shape.aspect,
      source: requests.crop(photo, settings, shape),
    })),
  ];
}

/** An empty mask teaches that the subject is absent, so it goes in only if the user approved it. */
export function examples(photo, facts) {
  if (facts.animated) return [{ folder: "masks", source: NO_EXAMPLE }];
  if (!facts.found && !photo.fixes.approved) return [{ folder: "masks", source: NO_SUBJECT }];
  // Of a photo that is stored turned, `learn` could not always tell which way up its mask is.
  const isPlain = facts.orientation === 1 && PICTURE.test(photo.file.name);
  const upright = requests.picture(photo, Math.max(...facts.size));
  return [
    { folder: "photos", source: isPlain ? photo.file : upright },
    { folder: "masks", source: requests.mask(photo) },
  ];
}

/**
 * The `files` by name, and a line for each one that is `missing`. They are of the batch as it
 * stands at the end, since whatever the user changes meanwhile is made again.
 */
export async function gather(layout, signal, tell) {
  const outcomes = new Map();
  const outcomeOf = (source) => {
    if (source instanceof Failure) return { failure: source };
    return source instanceof File ? { picture: source } : outcomes.get(keyOf(source));
  };
  const partsOf = (photo) => {
    const source = requests.facts(photo);
    const facts = outcomeOf(source)?.facts;
    return facts ? layout(photo, facts) : [{ source }];
  };
  const nextOf = (photo) => partsOf(photo).find(({ source }) => !outcomeOf(source))?.source;

  for (let photo; (photo = photos.find(nextOf));) {
    tell(`Preparing photo ${photos.indexOf(photo) + 1} of ${photos.length}…`);
    const request = nextOf(photo);
    const outcome = await obtain(request, signal).catch((failure) => ({ failure }));
    signal.throwIfAborted();
    photo.facts ??= outcome.facts; // Requests need its size, and its review may not have begun.
    if (photos.includes(photo)) outcomes.set(keyOf(request), outcome);
  }

  const [files, missing] = [new Map(), []];
  for (const [index, stem] of stems(photos.map((photo) => photo.file)).entries()) {
    for (const { folder, tag, source } of partsOf(photos[index])) {
      const { picture, failure } = outcomeOf(source);
      const part = folder ? `, in ${folder}${tag ? ` as ${tag}` : ""}` : "";
      if (picture) files.set(`${folder}/${fileName(stem, picture, tag)}`, picture);
      else missing.push(`${photos[index].file.name}${part}: ${failure.message}`);
    }
  }
  return { files, missing };
}
