// The page's link to the file: what it last heard of it, and the changes that it sends.

/**
 * @typedef {object} Row A card or a beat.
 * @property {string} id
 * @property {string} caption
 * @property {string} speech
 * @property {number[] | null} frames Its first, and one at rest. A hidden beat has none.
 * @property {number | null} scene
 * @property {string} take "recorded", "outdated" or nothing.
 *
 * @typedef {object} Draft
 * @property {string} revision
 * @property {string} file
 * @property {string} error
 * @property {[number, string] | null} errorLine
 * @property {string} language
 * @property {Record<string, string>} languages
 * @property {Record<string, string>} words
 * @property {string[]} placeholders
 * @property {boolean} isReadable Whether the file is TOML. If not, `typed` is what it last had.
 * @property {string[]} columns
 * @property {string[]} units Those in the columns' names.
 * @property {string[]} x
 * @property {string} y
 * @property {boolean} hasAVoice Whether the file names one, which turns narration on.
 * @property {string[]} order The scenes' names.
 * @property {Record<string, any>} typed What the file has for each entry that the page can change.
 * @property {Row[]} rows
 * @property {{title: string, eta: string}[]} scenes
 * @property {string[]} notes
 * @property {number} frames
 * @property {number} fps
 * @property {number} [spokenSeconds] An estimate, if it has speech.
 *
 * @typedef {{status: string, revision: string, share?: number, path?: string, error?: string}} Video
 */

const MILLISECONDS_BETWEEN_LOOKS = 250;

/** @param {string} selector @param {ParentNode} root */
export const find = (selector, root = document) => /** @type {HTMLInputElement} */ (root.querySelector(selector));

/** @type {{draft: Draft | null, video: Video | null, onChange: (isNewDraft: boolean) => void}} */
export const known = { draft: null, video: null, onChange() {} };

/** @param {string} key */
export const say = (key) => known.draft?.words[key] ?? "";

/** @param {string} text */
export const asksForColumns = (text) => /Choose\b.* with --[xy]\b/.test(text);

/** gdviz's messages speak of flags, which the page has under other names. @param {string} text */
export function withAHint(text) {
  if (asksForColumns(text)) return `${say("choose-columns")}\n${text}`;
  if (!/\s--[a-z]/.test(text)) return text;
  return `${text}\n${say(text.includes("--narrate") ? "tick-the-voice" : "flags")}`;
}

/** @param {string} text */
export function tell(text) {
  Object.assign(find("#message"), { textContent: withAHint(text), hidden: !text });
}

/** @param {string} path @param {RequestInit} options */
export async function fetched(path, options = {}) {
  const response = await fetch(path, options).catch(() => null);
  if (response?.ok) return response;
  throw new Error((await response?.json().catch(() => null))?.error ?? (say("gone") || "gdviz preview has stopped."));
}

/** Requests go one after another, so that an old answer never replaces a new one. */
let queue = Promise.resolve(true);

/** It tells whether that worked. @param {string} path @param {() => RequestInit} options */
export function send(path, options = () => ({})) {
  const isALook = path === "state";
  queue = queue.then(async () => {
    if (!isALook) find("#activity").textContent = say("working");
    try {
      const { draft, video } = await (await fetched(`${path}?revision=${known.draft?.revision}`, options())).json();
      const isMended = draft && !draft.error && known.draft?.error;
      Object.assign(known, { draft: draft ?? known.draft, video });
      if (!isALook || isMended || find("#message").textContent === say("gone")) tell("");
      known.onChange(!!draft);
      return true;
    } catch (error) {
      tell(/** @type {Error} */ (error).message);
      return false;
    } finally {
      if (!isALook) find("#activity").textContent = "";
    }
  });
  return queue;
}

/**
 * The server refuses it if the file no longer has what the entry `was` when the teacher began.
 * @param {string} name @param {(now: any) => unknown} make Null takes the entry out. @param {() => object | undefined} began
 */
export function change(name, make, began = () => undefined) {
  return send("change", () => {
    const was = known.draft?.typed[name] ?? null;
    const body = JSON.stringify({ name, value: make(was), was, order: known.draft?.order, ...began() });
    return { method: "POST", headers: { "Content-Type": "application/json" }, body };
  });
}

export async function keepLooking() {
  await send("state");
  setTimeout(keepLooking, MILLISECONDS_BETWEEN_LOOKS);
}
