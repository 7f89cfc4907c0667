// Whatever changes the page's state calls `changed`, and the page is then drawn from that state.

let update = () => {};
let due = false;

export function onChange(listener) {
  update = listener;
}

/** Several calls in one event give one update. */
export function changed() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    update();
  });
}
