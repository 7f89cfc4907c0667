// What the page asks of the API, for a photo and the settings of settings.js.

const PREVIEW_SIDE = 1600;

function request(route, photo, fields, json = false) {
  return { route, fields: { file: photo.file, ...fields }, json };
}

/** Size, confidence and the boxes of the crops. */
export function facts(photo, { finding, shapes, tight }) {
  return request(
    "crop",
    photo,
    { ...finding, aspect: shapes.length ? shapes : "1:1", tight },
    true,
  );
}

/** The photo as the server reads it: upright, and in a format that browsers show. */
export function preview(photo) {
  const side = Math.min(PREVIEW_SIDE, Math.max(...photo.size));
  const size = photo.size.map((length) => Math.ceil((length * side) / Math.max(...photo.size)));
  return request("crop", photo, {
    aspect: photo.size.join(":"),
    size: size.join("x"),
    format: "webp",
  });
}

export function thumbnail(photo) {
  return request("crop", photo, { size: "144x144", format: "webp" });
}

export function cutout(photo, { finding, background, format }) {
  return request("cutout", photo, { ...finding, background, format });
}

export function crop(photo, { finding, tight, format }, aspect) {
  return request("crop", photo, { ...finding, aspect, tight, format });
}

/** Whole, even if only the largest object is kept, to show what there was to choose from. */
export function map(photo, { finding }, refine) {
  return request("detect", photo, { ...finding, refine, keep: "all" });
}
