// Finding the page's elements, and filling them in.
import { say } from "./words.js";

/** @param {string} selector @param {ParentNode} within */
export function find(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/** An input, a list or a text area. @param {string} selector @param {ParentNode} within */
export function field(selector, within = document) {
  return /** @type {HTMLInputElement} */ (find(selector, within));
}

/** It spares a screen reader the same words again. @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** What the reader is typing, or has yet to correct, is left alone. @param {HTMLInputElement} input @param {string} text */
export function setTyped(input, text) {
  const isRefused = input.getAttribute("aria-invalid") === "true" && input.dataset.taken === text;
  input.dataset.taken = text;
  if (input === document.activeElement || isRefused) return;
  input.value = text;
  input.removeAttribute("aria-invalid");
}

/** @param {ParentNode} within */
export function fillInWords(within) {
  for (const element of within.querySelectorAll("[data-say]"))
    element.textContent = say(element.getAttribute("data-say") ?? "");
  for (const element of within.querySelectorAll("[data-label]")) {
    element.setAttribute("aria-label", say(element.getAttribute("data-label") ?? ""));
  }
}

/** @param {HTMLElement} list @param {Record<string, string>} labels By value. */
export function fillInOptions(list, labels) {
  list.replaceChildren(...Object.entries(labels).map(([value, label]) => new Option(label, value)));
}

/**
 * Keeps as many copies of a template in a parent as are needed.
 * @param {HTMLElement} parent @param {string} template @param {number} count
 * @param {(copy: HTMLElement, index: number) => void} setUp
 */
export function copiesIn(parent, template, count, setUp = () => {}) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) {
    const original = /** @type {HTMLTemplateElement} */ (find(template)).content.children[0];
    const copy = parent.appendChild(/** @type {HTMLElement} */ (original.cloneNode(true)));
    fillInWords(copy);
    setUp(copy, parent.children.length - 1);
  }
  return /** @type {HTMLElement[]} */ ([...parent.children]);
}
