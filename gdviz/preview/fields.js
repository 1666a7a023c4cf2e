// Fields that are tied to entries of the file. One in which the teacher is typing is left alone.
import { change, find, known, say } from "./connection.js";

/** For each field with unsaved typing, what its entry was when that began. @type {WeakMap<Element, {was: unknown, order: string[]}>} */
const unsaved = new WeakMap();

/** Saves that wait for a broken file to be mended. @type {Set<() => void>} */
const waiting = new Set();

/** It also points out any words that the file has refused. */
export function saveWhatWaits() {
  for (const save of known.draft?.isReadable ? waiting : []) if (waiting.delete(save)) save();
  find("#unsaved").hidden = !find(".is-unsaved");
}

/** @param {ParentNode} root */
export function fillInWords(root) {
  for (const each of root.querySelectorAll("[data-say]")) each.textContent = say(each.getAttribute("data-say") ?? "");
  for (const each of root.querySelectorAll("[data-label]")) each.ariaLabel = say(each.getAttribute("data-label") ?? "");
}

/** @param {string} id */
export function copyOf(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
}

/** @param {HTMLInputElement} field @param {string} text */
export function setText(field, text) {
  if (!unsaved.has(field) && field.value !== text) field.value = text;
}

/** It is saved on Enter, or when it is left. @param {HTMLInputElement} field @param {string} name @param {(text: string, now: any) => unknown} make */
export function tieText(field, name, make = (text) => text || null) {
  field.addEventListener("input", () => {
    const { typed, order } = known.draft ?? { typed: {}, order: [] };
    if (!unsaved.has(field)) unsaved.set(field, { was: Reflect.get(typed, name) ?? null, order });
  });
  async function save() {
    const [began, text] = [unsaved.get(field), field.value];
    if (!began || field.dataset.saving === text) return;
    if (!known.draft?.isReadable) {
      waiting.add(save);
      return setUnsaved(true);
    }
    field.dataset.saving = text;
    const isSaved = await change(
      name,
      (now) => make(text.trim(), now),
      () => (name === "unit" ? undefined : unsaved.get(field)),
    );
    delete field.dataset.saving;
    if (isSaved && field.value === text) unsaved.delete(field);
    else if (isSaved) unsaved.set(field, { ...began, was: known.draft?.typed[name] ?? null });
    // The words stay, and Enter again saves them over what the file has now.
    else hasClashed = true;
    setUnsaved(!isSaved);
  }
  /** @param {boolean} isUnsaved */
  function setUnsaved(isUnsaved) {
    field.classList.toggle("is-unsaved", isUnsaved);
    known.onChange(true);
  }
  let hasClashed = false;
  field.addEventListener("blur", () => hasClashed || save());
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      unsaved.delete(field);
      hasClashed = false;
      setUnsaved(false);
    }
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (hasClashed && known.draft)
      unsaved.set(field, { was: known.draft.typed[name] ?? null, order: known.draft.order });
    hasClashed = false;
    save();
  });
}

/** @param {HTMLInputElement} box @param {string} name */
export function tieSwitch(box, name) {
  box.addEventListener("change", async () => {
    const { checked } = box;
    await change(name, () => checked || null);
    known.onChange(true);
  });
}

/** @param {unknown} value */
export const listOf = (value) => [value ?? []].flat().map(String);

/** The page's children of `parent`, by key, in this order. Those that stay are not moved, and so keep the focus.
 * @param {string} selector @param {[string, () => HTMLElement][]} wanted */
export function arranged(selector, wanted) {
  const parent = find(selector);
  const keys = new Set(wanted.map(([key]) => key));
  const present = new Map([...parent.children].map((child) => [child.getAttribute("data-key") ?? "", child]));
  for (const [key, child] of present) if (!keys.has(key)) child.remove();
  return wanted.map(([key, make], index) => {
    const child = /** @type {HTMLElement} */ (present.get(key) ?? make());
    child.dataset.key = key;
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
    return child;
  });
}
