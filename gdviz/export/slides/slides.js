// Going forward plays a slide's clip, which then stays on its last frame. Any other move shows its still.

/** @type {{id: string, caption: string, notes: string, clip: string, still: string}[]} */
const slides = JSON.parse(element("slides").textContent ?? "");
const still = /** @type {HTMLImageElement} */ (element("still"));
/** They take turns, so that the next clip is loaded while this one is seen. */
const videos = [...document.querySelectorAll("video")];
let current = 0;
/** Whether the browser forbade this slide's sound, as it does before the first click or key. */
let isUnheard = false;
/** @type {Window | null} */
let speaker = null;

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} index */
function load(index) {
  const video = videos[index % 2];
  if (slides[index] && video.getAttribute("src") !== slides[index].clip) video.src = slides[index].clip;
  return video;
}

/** @param {HTMLVideoElement | null} shown None uncovers the still. */
function uncover(shown) {
  for (const video of videos) video.classList.toggle("shown", video === shown);
  load(current + 1);
}

/** @param {number} index @param {boolean} plays */
function show(index, plays) {
  if (!slides[index]) return;
  current = index;
  isUnheard = false;
  const slide = slides[index];
  const rest = () => {
    if (current !== index) return;
    still.src = slide.still;
    still
      .decode()
      .catch(() => {})
      .then(() => {
        if (current === index && videos[index % 2].paused) uncover(null);
      });
  };
  for (const video of videos) video.pause();
  if (plays) {
    const video = load(index);
    video.currentTime = 0;
    video.onended = video.onerror = rest;
    video.play().then(
      () => current === index && uncover(video),
      (error) => {
        isUnheard = current === index && error.name === "NotAllowedError";
        rest();
      },
    );
  } else {
    rest();
  }
  describe();
}

function describe() {
  const slide = slides[current];
  still.alt = slide.caption;
  element("notes").textContent = slide.notes;
  element("count").textContent = `${current + 1} / ${slides.length}`;
  element("back").toggleAttribute("disabled", current === 0);
  element("forward").toggleAttribute("disabled", current === slides.length - 1);
  if (location.hash !== `#${slide.id}`) location.replace(`#${slide.id}`);
  if (speaker && !speaker.closed) {
    const [count, notes, next] = speaker.document.querySelectorAll("p");
    count.textContent = element("count").textContent;
    notes.textContent = slide.notes;
    next.textContent = slides[current + 1] ? `\u2192 ${slides[current + 1].caption}` : "";
  }
}

/** The slide that the address names, by its id or its number. */
function linked() {
  const name = location.hash.slice(1);
  const index = slides.findIndex((slide) => slide.id === name);
  return index >= 0 ? index : slides[Number(name) - 1] ? Number(name) - 1 : current;
}

/** The notes in a window of their own, for the screen that the class does not see. */
function openSpeakerWindow() {
  if (speaker && !speaker.closed) return speaker.focus();
  speaker = window.open("", "", "width=760,height=520");
  if (!speaker) return toggleNotes();
  const page = speaker.document;
  page.title = document.title;
  page.body.style.cssText = "margin: 1em; font: 28px/1.45 system-ui, sans-serif; background: #222; color: #fff";
  for (const opacity of ["0.7", "1", "0.7"]) page.body.appendChild(page.createElement("p")).style.opacity = opacity;
  page.addEventListener("keydown", onKey);
  describe();
}

function toggleNotes() {
  element("notes").hidden = !element("notes").hidden;
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.().catch(() => {});
}

const forward = () => show(isUnheard ? current : current + 1, true);
const back = () => show(current - 1, false);
const replay = () => show(current, true);
const blank = () => void document.body.classList.toggle("blank");

/** A clicker sends Page Down and Page Up, F5 to begin, and a full stop or B to blank the screen.
 * @type {[string[], () => void][]} */
const keys = [
  [["arrowright", "arrowdown", "pagedown", " ", "enter"], forward],
  [["arrowleft", "arrowup", "pageup", "backspace"], back],
  [["home"], () => show(0, false)],
  [["end"], () => show(slides.length - 1, false)],
  [["r"], replay],
  [["n"], toggleNotes],
  [["s"], openSpeakerWindow],
  [["f", "f5"], toggleFullScreen],
  [["b", "."], blank],
];

/** @param {KeyboardEvent} event */
function onKey(event) {
  const key = event.key.toLowerCase();
  const action = keys.find(([names]) => names.includes(key))?.[1];
  const pressesAButton = event.target instanceof HTMLButtonElement && [" ", "enter"].includes(key);
  if (!action || pressesAButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (document.body.classList.contains("blank")) blank();
  else action();
}

const buttons = {
  back,
  forward,
  replay,
  "show-notes": toggleNotes,
  speaker: openSpeakerWindow,
  "full-screen": toggleFullScreen,
};
for (const [id, action] of Object.entries(buttons)) {
  element(id).addEventListener("click", (event) => {
    // After a click with the mouse, the space bar should still go forward.
    if (event.detail) element(id).blur();
    action();
  });
}
// An iPhone cannot show a page full screen.
element("full-screen").hidden = !document.fullscreenEnabled;

let pressedAt = 0;
element("stage").addEventListener("pointerdown", (event) => (pressedAt = event.clientX));
element("stage").addEventListener("pointerup", (event) => {
  if (event.button || !event.isPrimary) return;
  const swipe = event.clientX - pressedAt;
  const goesBack = Math.abs(swipe) > 40 ? swipe > 0 : event.pointerType === "touch" && event.clientX < innerWidth / 4;
  (document.body.classList.contains("blank") ? blank : goesBack ? back : forward)();
});

let idling = 0;
function wake() {
  document.body.classList.remove("idle");
  clearTimeout(idling);
  idling = setTimeout(() => document.body.classList.add("idle"), 3000);
}
for (const name of ["pointermove", "pointerdown"]) addEventListener(name, wake);

addEventListener("keydown", onKey);
addEventListener("hashchange", () => linked() === current || show(linked(), false));
addEventListener("pagehide", () => speaker?.close());
wake();
show(linked(), !location.hash);
