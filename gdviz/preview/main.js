// The page: it shows the draft whenever the file changes, and the video's progress.
/** @import {Draft, Video} from "./connection.js" */
import { asksForColumns, find, keepLooking, known, say, send, withAHint } from "./connection.js";
import { fillInWords, saveWhatWaits } from "./fields.js";
import { goToBeat, setUpPlayer, showPlace } from "./player.js";
import { showScript } from "./script.js";
import { setUpSettings, showSettings } from "./settings.js";

/** @param {Draft} draft */
function showDraft(draft) {
  const { file, error, errorLine, notes } = draft;
  document.title = `${file} \u00b7 gdviz`;
  document.documentElement.lang = draft.language;
  document.body.classList.toggle("is-broken", !!error);
  find("h1").textContent = file;
  find("#error").hidden = !error;
  find("#error p").textContent = withAHint(error);
  find("#error").classList.toggle("is-a-question", asksForColumns(error));
  find("#error code").textContent = errorLine ? `${say("line")} ${errorLine[0]}:  ${errorLine[1]}` : "";
  find("#notes").hidden = !notes.length;
  find("#notes ul").replaceChildren(
    ...notes.map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
  showSettings(draft);
  showScript(draft, goToBeat);
  fillInWords(document);
  showPlace();
  saveWhatWaits();
}

/** @param {Video | null} video */
function showVideo(video) {
  const isRunning = video?.status === "running";
  find("#progress").hidden = find("#stop").hidden = !isRunning;
  find("#share").textContent = isRunning ? `${Math.round(100 * (video.share ?? 0))}%` : "";
  if (video?.share) find("#progress").setAttribute("value", String(video.share));
  else find("#progress").removeAttribute("value");
  find("#make-video").disabled = isRunning || !!known.draft?.error || !find("#unsaved").hidden;
  const isOld = video?.revision !== known.draft?.revision;
  const status = isOld ? "old" : (video?.status ?? "");
  find("#made").hidden = !video || isRunning || (isOld && !video.path);
  find("#made").dataset.status = status;
  const texts = { span: withAHint(video?.error ?? say(status)), a: video?.path ?? "" };
  for (const [tag, text] of Object.entries(texts)) {
    if (find(`#made ${tag}`).textContent !== text) find(`#made ${tag}`).textContent = text;
  }
}

known.onChange = (isNewDraft) => {
  if (isNewDraft && known.draft) showDraft(known.draft);
  showVideo(known.video);
};
setUpSettings();
setUpPlayer();
find("#make-video").addEventListener("click", () => send("video", () => ({ method: "POST" })));
find("#stop").addEventListener("click", () => send("video", () => ({ method: "DELETE" })));
keepLooking();
