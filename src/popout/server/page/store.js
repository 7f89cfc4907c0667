// The user's work, saved in the browser's IndexedDB.

import { notify } from "./messages.js";

// Apart, so that no write copies a photo again, or puts back fixes that another tab has changed.
export const SHELVES = ["files", "fixes", "reviews", "settings"];

let [unfinished, lost] = [0, false];

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("popout");
  opening.onupgradeneeded = () => SHELVES.forEach((name) => opening.result.createObjectStore(name));
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

/** All of a shelf, as a Map in the order of its keys. */
export async function load(shelf) {
  const read = (store) => [store.getAllKeys(), store.getAll()];
  const [keys, values] = await transact(shelf, "readonly", read).catch(() => []);
  return new Map(keys?.result.map((key, index) => [key, values.result[index]]));
}

export function save(shelf, key, value) {
  write(shelf, (store) => store.put(value, key));
}

export function erase(key) {
  for (const shelf of SHELVES) write(shelf, (store) => store.delete(key));
}

export async function eraseAll() {
  await Promise.all(SHELVES.map((shelf) => write(shelf, (store) => store.clear())));
  lost = false;
}

async function write(shelf, change) {
  unfinished += 1;
  await transact(shelf, "readwrite", change).catch(() => {
    if (!lost)
      notify("This browser cannot save all of your work, so download it before you leave.");
    lost = true;
  });
  unfinished -= 1;
}

async function transact(shelf, mode, act) {
  const transaction = (await database).transaction(shelf, mode);
  const result = act(transaction.objectStore(shelf));
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(result);
    transaction.onabort = () => reject(transaction.error);
  });
}

addEventListener("beforeunload", (event) => (unfinished || lost) && event.preventDefault());
