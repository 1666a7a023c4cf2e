// Hearing a line, and recording one.
import { fetched, find, known, say, send, tell } from "./connection.js";

const speaker = new Audio();
/** @type {{id: string, recorder: MediaRecorder} | null} */
let take = null;

/** @param {string} id */
export const isRecording = (id) => take?.id === id;

/** @param {string} id */
export async function hear(id) {
  find("#activity").textContent = say("speaking");
  try {
    await send("state"); // Words that were just typed are saved first.
    const sound = await (await fetched(`lines/${id}`)).blob();
    URL.revokeObjectURL(speaker.src);
    speaker.src = URL.createObjectURL(sound);
    await speaker.play();
    document.body.dataset.heard = id;
  } catch (error) {
    tell(/** @type {Error} */ (error).message);
  }
  find("#activity").textContent = "";
}

/** It begins a take, or ends the one that is under way. @param {string} id */
export async function toggleRecording(id) {
  if (take) return take.recorder.stop();
  speaker.pause();
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => null);
  if (!microphone) return tell(say("no-microphone"));
  const recorder = new MediaRecorder(microphone);
  recorder.addEventListener("dataavailable", ({ data }) => {
    for (const track of microphone.getTracks()) track.stop();
    take = null;
    send(`lines/${id}`, () => ({ method: "PUT", body: data })).then(() => known.onChange(true));
  });
  recorder.start();
  take = { id, recorder };
  known.onChange(true);
}
