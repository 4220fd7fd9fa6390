// What the user has chosen. It lives in the URL, so that links and the back button work.

/** Browsers refuse a page that changes its URL many times a second, as a held key would. */
const SETTLING_MILLISECONDS = 200;

export class State {
  #values = new URLSearchParams(location.hash.slice(1));
  /** @type {(() => void)[]} */
  #listeners = [];
  #timer = 0;
  #written = "";

  constructor() {
    addEventListener("hashchange", () => {
      if (this.#timer && location.hash.slice(1) === this.#written) return;
      this.#values = new URLSearchParams(location.hash.slice(1));
      this.#notify();
    });
  }

  /** @param {string} key */
  get(key) {
    return this.#values.get(key) ?? "";
  }

  /**
   * Calls `listener` now and after each change.
   * @param {() => void} listener
   */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /**
   * A step that the back button undoes. An empty value removes its key.
   * @param {Record<string, string>} changes
   */
  go(changes) {
    if (this.#timer) this.#replaceUrl();
    this.#change(changes);
    location.hash = this.#written = String(this.#values);
  }

  /**
   * A change too small for a step of its own, such as a typed letter.
   * @param {Record<string, string>} changes
   */
  adjust(changes) {
    this.#change(changes);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#replaceUrl(), SETTLING_MILLISECONDS);
  }

  #replaceUrl() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#written = String(this.#values);
    location.replace(`#${this.#written}`);
  }

  /** @param {Record<string, string>} changes */
  #change(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value) this.#values.set(key, value);
      else this.#values.delete(key);
    }
    this.#notify();
  }

  #notify() {
    for (const listener of this.#listeners) listener();
  }
}
