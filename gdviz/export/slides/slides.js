// The page is the class's window; or with ?notes in its address, the speaker's, which steers the one that opened it.
/** @import {Command, Position} from "./presenter.js" */
import { chapters, element, firstOf, reveal, setUpDeck, showStill, slides } from "./deck.js";
import { listenToKeys, listenToPointers } from "./input.js";
import { presenter } from "./presenter.js";

const isForTheSpeaker = new URLSearchParams(location.search).has("notes");
const chapterList = /** @type {HTMLSelectElement} */ (element("chapters"));
/** @type {Position} */
let position = { index: 0, origin: null, isPaused: false, isBlank: false };
/** @type {Window | null} */
let speaker = null;

/** @param {Position} next */
function describe(next) {
  position = next;
  const { index, origin, isPaused, isBlank } = next;
  const [slide, following] = [slides[index], slides[index + 1]];
  const texts = {
    words: slide.caption,
    notes: slide.notes,
    count: `${index + 1} / ${slides.length}`,
    return: `\u21a9 ${(origin ?? 0) + 1}`,
    "chapter-name": chapters[slide.chapter],
  };
  for (const [id, text] of Object.entries(texts)) if (element(id).textContent !== text) element(id).textContent = text;
  const shown = { return: origin !== null, paused: isPaused && !isBlank, "blank-sign": isBlank, last: !following };
  for (const [id, isShown] of Object.entries(shown)) element(id).hidden = !isShown;
  element("back").toggleAttribute("disabled", index === 0);
  chapterList.value = String(slide.chapter);
  document.body.classList.toggle("blank", isBlank);
  if (isForTheSpeaker) {
    const [image, caption] = element("next").querySelectorAll("img, span");
    Object.assign(image, { src: (following ?? slide).still, hidden: !following });
    caption.textContent = following?.caption ?? "";
    if (!reveal.isOverview()) showStill(index);
  } else {
    if (location.hash !== `#${slide.id}`) location.replace(`#${slide.id}`);
    speaker?.postMessage(position, "*");
  }
}

/** The slide that the address names, by its id or its number. */
function linked() {
  const name = location.hash.slice(1);
  const index = slides.findIndex((slide) => slide.id === name);
  return index >= 0 ? index : slides[Number(name) - 1] ? Number(name) - 1 : position.index;
}

/** Pages that are files have no origin to check, so each window knows the other as its opener. */
function asTheMainWindow() {
  const { obey, open } = presenter(describe);
  addEventListener("message", ({ source, data }) => {
    const sender = /** @type {Window | null} */ (source);
    if (sender?.opener !== window) return;
    speaker = sender;
    if (["string", "number"].includes(typeof data.command)) obey(data.command);
    else describe(position);
  });
  addEventListener("hashchange", () => obey(linked()));
  open(linked(), !location.hash);
  return obey;
}

/** It calls twice a second, so that the two find each other again after either is reloaded. */
function asTheSpeakersWindow() {
  let heardAt = Date.now();
  /** @param {Command | null} command */
  const send = (command) => window.opener?.postMessage({ command }, "*");
  addEventListener("message", ({ source, data }) => {
    if (source !== window.opener || !slides[data.index]) return;
    heardAt = Date.now();
    if (JSON.stringify(data) !== JSON.stringify(position)) describe(data);
  });
  const restart = () => sessionStorage.setItem("began", String(Date.now()));
  if (!sessionStorage.getItem("began")) restart();
  element("time").addEventListener("click", restart);
  function tick() {
    const seconds = Math.floor((Date.now() - Number(sessionStorage.getItem("began"))) / 1000);
    const clock = new Date().toLocaleTimeString(document.documentElement.lang, { timeStyle: "short" });
    element("time").textContent =
      `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} \u00b7 ${clock}`;
    element("alone").hidden = !!window.opener && Date.now() - heardAt < 3000;
    send(null);
  }
  setInterval(tick, 500);
  tick();
  describe(position);
  return send;
}

function toggleNotes() {
  element("notes").hidden = !element("notes").hidden;
}

/** What each window does for itself. @type {Record<string, () => unknown>} */
const OWN_ACTIONS = {
  overview() {
    if (document.querySelector("video.shown")) command("forward");
    reveal.toggleOverview();
  },
  "show-notes": toggleNotes,
  speaker() {
    if (speaker && !speaker.closed) return speaker.focus();
    speaker = window.open(`${location.href.split(/[?#]/)[0]}?notes`, "", "width=1000,height=660");
    if (!speaker) toggleNotes();
  },
  "full-screen": () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen?.().catch(() => {}),
};

/** @param {Command | string} action */
function act(action) {
  const isOwn = Object.hasOwn(OWN_ACTIONS, action);
  if (!isOwn && reveal.isOverview()) {
    showStill(typeof action === "number" && slides[action] ? action : position.index);
    reveal.toggleOverview(false);
  }
  if (isOwn) OWN_ACTIONS[action]();
  else command(/** @type {Command} */ (action));
}

document.body.classList.toggle("for-the-speaker", isForTheSpeaker);
await setUpDeck((index) => command(index));
const command = isForTheSpeaker ? asTheSpeakersWindow() : asTheMainWindow();

listenToKeys(act, isForTheSpeaker ? ["f5", "s", "n"] : []);
listenToPointers(act);
for (const button of document.querySelectorAll("nav button, #time")) {
  button.addEventListener("click", (event) => {
    // After a click with the mouse, the space bar should still go forward.
    if (/** @type {MouseEvent} */ (event).detail) /** @type {HTMLElement} */ (button).blur();
    if (button.id !== "time") act(button.id);
  });
}
chapterList.append(...chapters.map((title, index) => new Option(`${index + 1}. ${title}`, String(index))));
Object.assign(chapterList, { hidden: chapters.length < 2, value: String(slides[position.index].chapter) });
chapterList.addEventListener("change", () => {
  chapterList.blur();
  act(firstOf(Number(chapterList.value)));
});
// An iPhone cannot show a page full screen.
element("full-screen").hidden = !document.fullscreenEnabled;

let idling = 0;
function wake() {
  document.body.classList.remove("idle");
  clearTimeout(idling);
  idling = setTimeout(() => document.body.classList.add("idle"), 3000);
}
for (const name of ["pointermove", "pointerdown"]) addEventListener(name, wake);
wake();
