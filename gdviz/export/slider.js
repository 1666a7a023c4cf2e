// Switches between clips at the same moment.
import { fitItsFrame } from "./frame.js";

/**
 * @typedef {object} SliderClip
 * @property {string} value
 * @property {{sources: {src: string, type: string}[], poster: string, captionLine: number}[]} shapes
 *   Its own, and then any for phones.
 * @property {string} summary
 * @property {string} conclusion
 * @property {[number, number, string][]} cues None, if the captions are in the picture.
 */

/** A clip that is ready sooner than this is not announced as loading. */
const PATIENCE = 200;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {SliderClip[]} */
const clips = JSON.parse(byId("clips").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const time = /** @type {HTMLInputElement} */ (byId("time"));
const [notice, captions] = [byId("notice"), byId("captions")];
const onAPhone = matchMedia(byId("screen").dataset.phone ?? "");

/** @type {Set<HTMLVideoElement>} */
const missing = new Set();
/** The clip in view. While another is on its way it is paused, and these two say how that one goes on. */
let shown = /** @type {HTMLVideoElement | null} */ (null);
let moment = 0;
let plays = false;
/** Until then no video is fetched, and each clip shows its poster, which is its last frame. */
let hasBegun = false;
let waiting = 0;

const videos = clips.map((clip) => {
  const video = byId("screen").insertBefore(document.createElement("video"), notice);
  Object.assign(video, { playsInline: true, muted: true, preload: "none", onclick: toggle });
  video.setAttribute("aria-label", clip.summary);
  const fail = () => giveUp(video);
  video.addEventListener("error", fail);
  if (clip.cues.length) {
    const track = video.addTextTrack("captions", captions.dataset.language, document.documentElement.lang);
    clip.cues.forEach(([start, end, text], index) => {
      // The conclusion stays when the clip has ended.
      const cue = new VTTCue(start, index === clip.cues.length - 1 ? end + 1 : end, text);
      track.addCue(cue);
    });
  }
  // From a server that sends no ranges a video cannot seek, unless the page holds all of it.
  const holdWhole = async () => {
    if (canSeek(video) || video.src || location.protocol === "file:") return;
    const response = await fetch(video.currentSrc);
    if (video === shown) leave();
    video.src = URL.createObjectURL(await response.blob());
    video.load();
  };
  video.addEventListener("loadedmetadata", () => holdWhole().catch(fail));
  for (const name of ["loadedmetadata", "loadeddata", "canplay", "seeked"]) video.addEventListener(name, catchUp);
  for (const name of ["timeupdate", "play", "pause"]) video.addEventListener(name, showPlayer);
  video.addEventListener("waiting", () => video === shown && announce("loading", PATIENCE));
  video.addEventListener("playing", () => video === shown && announce(""));
  return video;
});

const stops = clips.map((clip, index) => {
  const stop = byId("stops").appendChild(document.createElement("span"));
  stop.textContent = clip.value;
  stop.addEventListener("click", () => {
    slider.value = String(index);
    tryAgain();
  });
  return stop;
});

const conclusions = clips.map((clip) => {
  const line = byId("conclusion").appendChild(document.createElement("span"));
  line.textContent = clip.conclusion;
  return line;
});

/** @param {number} index */
function shapeOf(index) {
  return clips[index].shapes[onAPhone.matches ? clips[index].shapes.length - 1 : 0];
}

/** @param {HTMLVideoElement} video */
function giveUp(video) {
  missing.add(video);
  catchUp();
}

/** Forgets what a video has fetched or failed to fetch. `choose` gives it its sources again. */
function unload(/** @type {HTMLVideoElement} */ video) {
  if (video === shown) leave();
  missing.delete(video);
  if (video.src) URL.revokeObjectURL(video.src);
  video.removeAttribute("src");
  video.replaceChildren();
  video.load();
}

/** @param {number} index */
function load(index) {
  const [video, shape] = [videos[index], shapeOf(index)];
  if (video.firstChild) return;
  video.preload = "auto";
  video.append(...shape.sources.map((source) => Object.assign(document.createElement("source"), source)));
  video.lastElementChild?.addEventListener("error", () => giveUp(video));
  video.load();
}

function tryAgain() {
  missing.forEach(unload);
  choose();
}

function changeShape() {
  if (clips[0].shapes.length > 1) videos.forEach(unload);
  choose();
}

/** @param {HTMLVideoElement} video */
function canSeek(video) {
  return video.seekable.length > 0 && video.seekable.end(0) > 0;
}

/** @param {string} kind "loading", "missing", or nothing. */
function announce(kind, delay = 0) {
  clearTimeout(waiting);
  const show = () => {
    notice.textContent = notice.dataset[kind] ?? "";
  };
  if (delay) waiting = setTimeout(show, delay);
  else show();
}

/** Again for each clip that comes into view, because WebKit turns a track off as its video loads. */
function showCaptions() {
  const track = shown?.textTracks[0];
  if (!track) return;
  track.mode = captions.getAttribute("aria-pressed") === "true" ? "showing" : "disabled";
  for (const cue of track.cues ?? []) Object.assign(cue, { line: shapeOf(Number(slider.value)).captionLine });
}

function isPlaying() {
  return shown ? !shown.paused : plays;
}

function showPlayer() {
  time.value = String(shown?.currentTime ?? moment);
  byId("play").textContent = byId("play").dataset[isPlaying() ? "pause" : "play"] ?? "";
}

/** Holds the moment. The old picture stays until the new one has reached it. */
function leave() {
  if (!shown) return;
  [plays, moment] = [!shown.paused, shown.currentTime];
  shown.pause();
  shown = null;
}

function catchUp() {
  const next = videos[Number(slider.value)];
  if (missing.has(next)) return announce("missing");
  if (next === shown) return next.paused && announce("");
  if (hasBegun) {
    if (!next.readyState || next.seeking || !canSeek(next)) return;
    if (Math.abs(next.currentTime - Math.min(moment, next.duration)) > 0.002) {
      next.currentTime = moment;
      return;
    }
    // A phone may load no picture until it is told to play.
    if (next.readyState < HTMLMediaElement.HAVE_CURRENT_DATA && !plays) return;
  }
  shown = next;
  if (hasBegun) for (const video of videos) video.removeAttribute("poster");
  for (const video of videos) video.classList.toggle("shown", video === next);
  announce("");
  showCaptions();
  if (plays) next.play().catch(() => {});
}

function choose() {
  const index = Number(slider.value);
  byId("value").textContent = clips[index].value;
  slider.setAttribute("aria-valuetext", clips[index].value);
  clips.forEach((_, each) => {
    for (const element of [stops[each], conclusions[each]]) element.classList.toggle("chosen", each === index);
    // Only the neighbours are fetched ahead, to spare a phone's data.
    if (Math.abs(each - index) > 1) return;
    if (hasBegun) load(each);
    else videos[each].poster = shapeOf(each).poster;
  });
  if (videos[index] === shown) return;
  leave();
  announce("loading", PATIENCE);
  catchUp();
}

/** @param {number} seconds */
function goTo(seconds, isToPlay = isPlaying()) {
  hasBegun = true;
  leave();
  [moment, plays] = [seconds, isToPlay];
  tryAgain();
  showPlayer();
}

function toggle() {
  const hasFailed = missing.has(videos[Number(slider.value)]);
  goTo(shown?.ended ? 0 : (shown?.currentTime ?? moment), hasFailed || !isPlaying());
}

/** The values stand under their places on the slider if each fits there, and otherwise in rows. */
function arrangeStops() {
  byId("stops").classList.remove("rows");
  byId("stops").classList.toggle(
    "rows",
    stops.some((stop) => stop.scrollWidth > stop.clientWidth),
  );
}

slider.addEventListener("input", tryAgain);
addEventListener("online", tryAgain);
onAPhone.addEventListener("change", changeShape);
time.addEventListener("input", () => goTo(Number(time.value)));
byId("play").addEventListener("click", toggle);
captions.hidden = !clips[0].cues.length;
captions.addEventListener("click", () => {
  captions.setAttribute("aria-pressed", String(captions.getAttribute("aria-pressed") !== "true"));
  showCaptions();
});
addEventListener("resize", arrangeStops);
choose();
arrangeStops();
fitItsFrame();
