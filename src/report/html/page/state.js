// What the user has chosen. It lives in the URL, so that links and the back button work.

/** Browsers refuse a page that changes its URL many times a second, as a held key would. */
const SETTLING_MILLISECONDS = 200;
/** A preference, which is no step and which the back button leaves alone. */
const LASTING_KEY = "theme";

export class State {
  #values = new URLSearchParams(location.hash.slice(1));
  /** @type {(() => void)[]} */
  #listeners = [];
  #timer = 0;
  /** The keys that the latest step changed, if more small changes to them may join it. */
  #adjusting = "";

  constructor() {
    addEventListener("popstate", () => {
      const lasting = this.get(LASTING_KEY);
      clearTimeout(this.#timer);
      this.#timer = 0;
      this.#adjusting = "";
      this.#values = new URLSearchParams(location.hash.slice(1));
      this.prefer(lasting || this.get(LASTING_KEY));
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
    if (Object.entries(changes).every(([key, value]) => this.get(key) === value)) return;
    if (this.#timer) this.#replaceUrl();
    this.#adjusting = "";
    this.#change(changes);
    history.pushState(null, "", `#${this.#values}`);
  }

  /**
   * A small change, such as a typed letter. A run of them to the same keys is one step.
   * @param {Record<string, string>} changes
   */
  adjust(changes) {
    const keys = Object.keys(changes).join();
    if (Object.entries(changes).every(([key, value]) => this.get(key) === value)) return;
    if (keys !== this.#adjusting) {
      this.go(changes);
      this.#adjusting = keys;
      return;
    }
    this.#change(changes);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#replaceUrl(), SETTLING_MILLISECONDS);
  }

  /** @param {string} theme */
  prefer(theme) {
    this.#change({ [LASTING_KEY]: theme });
    this.#replaceUrl();
  }

  #replaceUrl() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    history.replaceState(null, "", `#${this.#values}`);
  }

  /** @param {Record<string, string>} changes */
  #change(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value) this.#values.set(key, value);
      else this.#values.delete(key);
    }
    for (const listener of this.#listeners) listener();
  }
}
