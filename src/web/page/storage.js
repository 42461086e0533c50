// The browser's storage or, where it refuses that, one that lasts as long as the page.

/** @type {Map<string, string>} */
const unsaved = new Map();

export const isLasting = (() => {
  try {
    return localStorage.length >= 0;
  } catch {
    return false;
  }
})();

/** @param {string} key */
export function get(key) {
  return unsaved.get(key) ?? (isLasting ? localStorage.getItem(key) : null);
}

/** @param {string} key @param {string} value */
export function set(key, value) {
  try {
    localStorage.setItem(key, value);
    unsaved.delete(key);
  } catch {
    // It is refused, or full.
    unsaved.set(key, value);
  }
}

/** Removes every key that starts with `start`. @param {string} start */
export function remove(start) {
  const keys = [...unsaved.keys(), ...(isLasting ? Object.keys(localStorage) : [])];
  for (const key of keys.filter((key) => key.startsWith(start))) {
    unsaved.delete(key);
    if (isLasting) localStorage.removeItem(key);
  }
}
