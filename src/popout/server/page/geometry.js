// Points are [x, y], sizes [width, height] and boxes [left, top, right, bottom].

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const minus = (first, second) => first.map((value, axis) => value - second[axis]);
export const distance = (first, second) => Math.hypot(...minus(first, second));
export const midpoint = (first, second) => first.map((value, axis) => (value + second[axis]) / 2);

export const sizeOf = (box) => minus(box.slice(2), box);
export const centreOf = (box) => midpoint(box.slice(0, 2), box.slice(2));
export const moved = (box, by) => box.map((edge, index) => edge + by[index % 2]);

export function cornersOf([left, top, right, bottom]) {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

export function boxAround(...points) {
  const along = (extreme) => [0, 1].map((axis) => extreme(...points.map((point) => point[axis])));
  return [...along(Math.min), ...along(Math.max)];
}

export function holds(box, point) {
  return point.every((value, axis) => box[axis] <= value && value < box[axis + 2]);
}

/** The box, shrunk in proportion if it must be, and pushed inside `limits`. */
export function confined(box, limits) {
  const [size, room] = [box, limits].map(sizeOf);
  const scale = Math.min(1, room[0] / size[0], room[1] / size[1]);
  const fitted = size.map((side) => Math.max(1, Math.round(side * scale)));
  const start = fitted.map((side, axis) =>
    clamp(Math.round(box[axis]), limits[axis], limits[axis + 2] - side),
  );
  return moved([0, 0, ...fitted], start);
}

export function distanceToSegment(point, start, end) {
  const [[x, y], [across, down]] = [minus(point, start), minus(end, start)];
  const share = clamp((x * across + y * down) / (across ** 2 + down ** 2 || 1), 0, 1);
  return distance([x, y], [across * share, down * share]);
}
