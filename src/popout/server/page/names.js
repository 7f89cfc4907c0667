// Names for downloads, after those of the command's outputs.

/** A distinct stem for each file. Namesakes keep their extension, and then get a number. */
export function stems(files) {
  const whole = files.map((file) => file.name.replace(/[\\/]/g, "_"));
  let names = whole.map((name) => name.replace(/(?<=.)\.[^.]*$/, ""));
  names = renamed(names, (_, index) => whole[index]);
  while (new Set(names.map(key)).size < names.length) {
    let number = 0;
    names = renamed(names, (name) => `${name}~${(number += 1)}`);
  }
  return names;
}

export function fileName(stem, format, tag) {
  return `${stem}${tag ? `_${tag.replace(":", "x")}` : ""}.${format === "jpeg" ? "jpg" : format}`;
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
