// The frame and its timeline. The place is kept by its beat, so it holds when a change moves the beats.
import { fetched, find, known, say, tell } from "./connection.js";

const timeline = find("#timeline");
/** The beat, and the frames since its first. Null is where it comes to rest. @type {{id: string, offset: number | null}} */
let place = { id: "", offset: null };
let [shown, isLoading, player] = ["", false, 0];

/** A frame that takes long is not queued behind: the next that is asked for is the latest. */
async function loadFrame() {
  const wanted = `frames/${timeline.value}?revision=${known.draft?.revision}`;
  if (isLoading || wanted === shown || !known.draft?.frames) return;
  isLoading = true;
  try {
    const [image, picture] = [find("#frame"), await (await fetched(wanted)).blob()];
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(picture);
    image.dataset.shows = wanted;
  } catch (error) {
    tell(/** @type {Error} */ (error).message);
  }
  [shown, isLoading] = [wanted, false];
  loadFrame();
}

export function showPlace() {
  if (!known.draft) return;
  const { rows, frames, fps, spokenSeconds } = known.draft;
  const row =
    rows.find(({ id }) => id === place.id) ?? rows.find((each) => (each.frames?.[1] ?? -1) >= Number(timeline.value));
  timeline.max = String(frames - 1);
  if (row?.frames) timeline.value = String(place.offset === null ? row.frames[1] : row.frames[0] + place.offset);
  for (const each of document.querySelectorAll("article"))
    each.classList.toggle("is-current", each.id === `row-${row?.id}`);
  /** @param {number} frame */
  const time = (frame) => `${Math.floor(frame / fps / 60)}:${String(Math.floor(frame / fps) % 60).padStart(2, "0")}`;
  find("#clock").textContent = timeline.ariaValueText = `${time(Number(timeline.value))} / ${time(frames)}`;
  const spoken = spokenSeconds && time(Math.ceil(spokenSeconds / 15) * 15 * fps);
  find("#with-speech").textContent = spoken ? `${say("with-speech")} ${spoken}` : "";
  find("#frame").alt = row?.caption ?? "";
  find("#play").textContent = say(player ? "pause" : "play");
  loadFrame();
}

function pause() {
  clearInterval(player);
  player = 0;
}

/** @param {string} id */
export function goToBeat(id) {
  if (place.id === id && place.offset === null) return;
  pause();
  place = { id, offset: null };
  showPlace();
}

/** @param {number} frame */
function goToFrame(frame) {
  const row = known.draft?.rows.filter(({ frames }) => frames && frames[0] <= frame).at(-1);
  if (!row?.frames) return;
  const isAnother = row.id !== place.id;
  place = { id: row.id, offset: frame - row.frames[0] };
  showPlace();
  // In one column, scrolling to the row would take the frame out of sight.
  if (isAnother && find("aside").offsetLeft > 0)
    document.getElementById(`row-${row.id}`)?.scrollIntoView({ block: "nearest" });
}

export function setUpPlayer() {
  timeline.addEventListener("input", () => {
    pause();
    goToFrame(Number(timeline.value));
  });
  find("#play").addEventListener("click", () => {
    const [began, last, wasPlaying] = [performance.now(), Number(timeline.max), !!player];
    const first = Number(timeline.value) % last || 0;
    pause();
    if (!wasPlaying) {
      player = setInterval(() => {
        const frame = first + Math.floor(((performance.now() - began) / 1000) * (known.draft?.fps ?? 0));
        if (frame >= last) pause();
        goToFrame(Math.min(frame, last));
      }, 1000 / 30);
    }
    showPlace();
  });
}
