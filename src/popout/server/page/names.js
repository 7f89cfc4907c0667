// Names for downloads, after those of the command's outputs, and valid on every system.

const FORBIDDEN = /[\p{Cc}<>:"/\\|?*]|^[. ]|[. ]$/gu;
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i;
const EXTENSION = /(?<=.)\.[^.]*$/;

export const PICTURE = /\.(jpe?g|png|webp|avif|hei[cf]|tiff?|bmp|gif)$/i;

/** A distinct stem for each file. Namesakes keep their extension, and then get a number. */
export function stems(files) {
  const whole = files.map((file) => safe(file.name));
  let names = whole.map((name) => name.replace(EXTENSION, ""));
  names = renamed(names, (_, index) => whole[index]);
  while (new Set(names.map(key)).size < names.length) {
    let number = 0;
    names = renamed(names, (name) => `${name}~${(number += 1)}`);
  }
  return names;
}

/** A user's own file keeps its extension, and an answer gets that of its type. */
export function fileName(stem, blob, tag) {
  const type = blob.type.replace("image/", "").replace("jpeg", "jpg");
  const extension = blob.name?.match(EXTENSION)?.[0] ?? `.${type}`;
  return stem + (tag ? `_${safe(tag.replace(":", "x"))}` : "") + extension;
}

function safe(name) {
  return name.replace(FORBIDDEN, "_").replace(DEVICE, "$1_");
}

function renamed(names, rename) {
  const groups = Map.groupBy(names, key);
  return names.map((name, index) =>
    groups.get(key(name)).length > 1 ? rename(name, index) : name,
  );
}

function key(name) {
  return name.normalize().toLowerCase();
}
