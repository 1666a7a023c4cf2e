// Sentences and numbers, in the page's language and notation.
import { setup } from "./setup.js";

/** Values go in as text, after the sentence has been split. @param {string} key @param {Record<string, string>} values */
export function say(key, values = {}) {
  return setup.words[key].map((part) => (typeof part === "string" ? part : values[part.value])).join("");
}

/** @param {number} number @param {string} digits The characters for 0 to 9, and then for the minus sign. */
function inDigits(number, digits) {
  return [...String(number)].map((digit) => digits[digit === "-" ? 10 : Number(digit)]).join("");
}

/** @param {number} index */
export function subscript(index) {
  return inDigits(index, "₀₁₂₃₄₅₆₇₈₉₋");
}

/** With no trailing zeros, as gdviz/languages/numbers.py writes it. @param {number} value */
export function brief(value, digits = setup.digits ?? 4, isGrouped = true) {
  if (!value) return "0";
  /** @param {string} text */
  function localized(text) {
    const [whole, decimals = ""] = text.replace("-", "−").split(".");
    const grouped = isGrouped ? whole.replace(/\B(?=(\d{3})+$)/g, setup.decimalMark === "." ? "," : "\u202f") : whole;
    const kept = decimals.replace(/0+$/, "");
    return kept ? grouped + setup.decimalMark + kept : grouped;
  }
  const size = Math.abs(value);
  if (size >= 1e-4 && size < 1e6) {
    return localized(value.toFixed(Math.max(0, digits - 1 - Math.floor(Math.log10(size)))));
  }
  const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
  const power = `10${inDigits(Number(exponent), "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")}`;
  return Number(mantissa) === 1 ? power : `${localized(mantissa)}×${power}`;
}

/** With enough digits that they do not look equal when they differ. @param {number} first @param {number} second */
export function toldApart(first, second) {
  let digits = setup.digits ?? 4;
  const differ = brief(first, 10) !== brief(second, 10);
  while (differ && brief(first, digits) === brief(second, digits)) digits++;
  return [brief(first, digits), brief(second, digits)];
}

/** @param {number[]} values */
export function vector(values) {
  const texts = withoutNoise(values).map((value) => brief(value));
  return texts.length > 1 ? `(${texts.join(setup.decimalMark === "," ? "; " : ", ")})` : texts[0];
}

/** For a field that the reader types in. @param {number} value */
export function asTyped(value) {
  return String(Number(value.toPrecision(10))).replace(".", setup.decimalMark);
}

/**
 * With either decimal mark, or as a fraction. It is NaN for anything else, and for "1,000" where the comma parts thousands.
 * @param {string} text @returns {number}
 */
export function typedNumber(text) {
  const parts = text.split("/");
  if (parts.length === 2) return typedNumber(parts[0]) / typedNumber(parts[1]);
  const plain = text.trim().replaceAll("−", "-");
  const hasThousands = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/.test(plain) && !plain.includes(setup.decimalMark);
  const isNumber = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(plain);
  return isNumber && !hasThousands ? Number(plain.replace(",", ".")) : Number.NaN;
}

/** Something that the reader asked for cannot be done. The message is in the page's language. */
export class Refusal extends Error {
  /** @param {string} key @param {Record<string, string>} values */
  constructor(key, values = {}) {
    super(say(key, values));
  }
}

/** What is only the rounding error of a zero becomes zero. @param {number[]} values */
export function withoutNoise(values) {
  const size = Math.max(...values.map(Math.abs));
  return values.map((value) => (Math.abs(value) < 1e-12 * size ? 0 : value));
}
