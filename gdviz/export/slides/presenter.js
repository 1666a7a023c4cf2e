// The class's window. Going forward plays a slide's clip, which ends on its still. Any other move shows the still.
import { showStill, slides } from "./deck.js";

/**
 * @typedef {object} Position
 * @property {number} index
 * @property {number | null} origin The slide from which the last jump was made.
 * @property {boolean} isPaused
 * @property {boolean} isBlank
 * @typedef {"forward" | "back" | "replay" | "pause" | "blank" | "return" | number} Command A number jumps there.
 */

/** They take turns, so that the next clip is loaded while this one is seen. */
const videos = [...document.querySelectorAll("video")];

/** @param {number} index */
function load(index) {
  const video = videos[index % 2];
  if (slides[index] && video.dataset.slide !== String(index)) {
    video.dataset.slide = String(index);
    video.src = slides[index].clip;
  }
  return video;
}

/** @param {(position: Position) => void} onChange @returns {{obey: (command: Command) => void, open: (index: number, plays: boolean) => void}} */
export function presenter(onChange) {
  let [index, isBlank] = [0, false];
  /** @type {HTMLVideoElement | null} */
  let playing = null;
  /** Whether the browser forbade this slide's sound, as it does before the first click or key. */
  let isUnheard = false;
  /** @type {number[]} */
  const origins = history.state?.origins ?? [];

  function report() {
    onChange({ index, origin: origins.at(-1) ?? null, isPaused: !!playing?.paused, isBlank });
    history.replaceState({ origins }, ""); // The way back outlasts a reload.
  }

  function rest() {
    playing = null;
    for (const video of videos) {
      video.pause();
      video.classList.remove("shown");
    }
    load(index + 1);
    report();
  }

  /** @param {number} wanted @param {boolean} plays */
  function open(wanted, plays) {
    if (!slides[wanted]) return;
    [index, isUnheard] = [wanted, false];
    showStill(index);
    if (!plays) return rest();
    const video = load(index);
    for (const each of videos) each.classList.toggle("shown", each === video);
    playing = video;
    video.currentTime = 0;
    video.onended = video.onerror = () => playing === video && rest();
    video.play().then(
      () => playing === video && load(index + 1),
      (error) => {
        if (playing !== video || error.name === "AbortError") return;
        isUnheard = error.name === "NotAllowedError";
        rest();
      },
    );
    report();
  }

  /** @param {Command} command */
  function obey(command) {
    if (command === "blank" || (isBlank && typeof command !== "number")) {
      isBlank = !isBlank;
      if (isBlank) playing?.pause();
    } else if (typeof command === "number") {
      if (slides[command] && command !== index) origins.push(index);
      if (command !== index) open(command, false);
    } else if (command === "forward") {
      if (playing) rest();
      else open(isUnheard ? index : index + 1, true);
    } else if (command === "pause") {
      if (playing?.paused) playing.play().catch(() => {});
      else playing?.pause();
    } else if (command === "return") {
      open(origins.pop() ?? -1, false);
    } else {
      open(command === "back" ? index - 1 : index, command === "replay");
    }
    report();
  }

  return { obey, open };
}
