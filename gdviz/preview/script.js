// The script beside the frame: a heading for each scene, and a row for each card and beat.
/** @import {Draft, Row} from "./connection.js" */
import { change, find, known, say } from "./connection.js";
import { arranged, copyOf, listOf, setText, tieSwitch, tieText } from "./fields.js";
import { hear, isRecording, toggleRecording } from "./sound.js";

/** @param {HTMLElement} root @param {string} kind */
const fieldOf = (root, kind) => find(`[data-kind="${kind}"]`, root);

/** @param {number} number */
function newHeading(number) {
  const heading = copyOf("scene");
  tieText(fieldOf(heading, "eta"), `eta ${number}`);
  return heading;
}

/** @param {string} id @param {(id: string) => void} onChoice */
function newRow(id, onChoice) {
  const row = copyOf("row");
  row.id = `row-${id}`;
  for (const name of ["focusin", "click"]) row.addEventListener(name, () => onChoice(id));
  row.addEventListener("click", () => row.scrollIntoView({ block: "nearest" }));
  tieText(fieldOf(row, "say"), `say ${id}`);
  tieText(fieldOf(row, "speech"), `speech ${id}`, (text) => text);
  tieSwitch(fieldOf(row, "skip"), `skip ${id}`);
  find(".hear", row).addEventListener("click", () => hear(id));
  find(".record", row).addEventListener("click", () => toggleRecording(id));
  find(".restore", row).addEventListener("click", () => {
    for (const kind of ["say", "speech"])
      if (`${kind} ${id}` in (known.draft?.typed ?? {})) change(`${kind} ${id}`, () => null);
  });
  return row;
}

/** @param {HTMLElement} element @param {number} number @param {Draft} draft */
function showHeading(element, number, { scenes, typed }) {
  find("h2", element).textContent = scenes[number].title;
  fieldOf(element, "eta").placeholder = scenes[number].eta;
  setText(fieldOf(element, "eta"), listOf(typed[`eta ${number}`]).join("; "));
}

/** @param {HTMLElement} element @param {Row} row @param {Draft} draft */
function showRow(element, { id, caption, speech, frames, scene, take }, { typed }) {
  for (const [kind, usual] of Object.entries({ say: caption, speech })) {
    const own = typed[`${kind} ${id}`] ?? null;
    setText(fieldOf(element, kind), own ?? usual);
    fieldOf(element, kind).classList.toggle("is-own", own !== null);
  }
  fieldOf(element, "say").readOnly = scene === null;
  fieldOf(element, "skip").checked = !!typed[`skip ${id}`];
  find(".switch", element).hidden = scene === null;
  find(".restore", element).hidden = !element.querySelector(".is-own");
  find("small", element).textContent = take ? `${id} \u00b7 ${say(take)}` : id;
  const record = find(".record", element);
  record.textContent = say(isRecording(id) ? "stop-recording" : "record");
  record.classList.toggle("is-recording", isRecording(id));
  record.disabled = find(".hear", element).disabled = !speech;
  element.classList.toggle("is-hidden", !frames);
  element.dataset.take = take;
}

/** @param {Draft} draft @param {(id: string) => void} onChoice */
export function showScript(draft, onChoice) {
  /** @type {(Row | number)[]} */
  const items = draft.rows.flatMap((row, index) =>
    row.scene !== null && row.scene !== draft.rows[index - 1]?.scene ? [row.scene, row] : [row],
  );
  const elements = arranged(
    "#script",
    items.map((item) =>
      typeof item === "number" ? [`scene ${item}`, () => newHeading(item)] : [item.id, () => newRow(item.id, onChoice)],
    ),
  );
  for (const [index, item] of items.entries()) {
    if (typeof item === "number") showHeading(elements[index], item, draft);
    else showRow(elements[index], item, draft);
  }
  find("#hint code").textContent = draft.placeholders.map((name) => `{${name}}`).join(" ");
}
