// The reader's own columns, the link, and the command.
/** @import {Page} from "./controls.js" */
/** @import {Experiment} from "./experiment.js" */
/** @import {Fit} from "./problem.js" */
/** @import {Table} from "./setup.js" */
import { commandFor, savedData, savedFile } from "./command.js";
import { field, find, setText } from "./elements.js";
import { afresh } from "./experiment.js";
import { setup } from "./setup.js";
import { addressOf, OPENING } from "./state.js";
import { readTable, tableAsText } from "./table.js";
import { hasOtherData } from "./undo.js";
import { brief, say } from "./words.js";

/** @param {HTMLElement} button @param {HTMLElement} source It is selected, in case the browser forbids copying. */
async function copy(button, source) {
  source.hidden = false;
  getSelection()?.selectAllChildren(source);
  const status = find("[role=status]", button.closest("section") ?? document);
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    setText(status, say("copied"));
  } catch {
    // A page that is framed, or served without HTTPS, has only the older way.
    setText(status, say(document.execCommand("copy") ? "copied" : "copy-by-hand"));
  }
}

/** The same table, with some rows changed, added or removed, keeps its run. @param {Experiment} experiment @param {Table} table */
function withTable({ state, problem }, table) {
  const { names, rows, classes } = /** @type {Fit} */ (problem.fit);
  const hasItsClasses = !table.classes.length || table.classes.join() === classes.join().toLowerCase();
  const added = [...table.rows];
  const gone = rows.filter(({ values }) => {
    const place = added.findIndex((row) => row.join() === values.join());
    return place < 0 || !added.splice(place, 1);
  });
  if (table.names.join() !== names.join() || !hasItsClasses || gone.length > rows.length / 2) {
    return afresh({ ...state, pasted: table, edits: {} });
  }
  const next = Math.max(
    (state.pasted ?? setup.data?.table)?.rows.length ?? 0,
    ...Object.keys(state.edits).map((key) => Number(key) + 1),
  );
  const changes = Array.from({ length: Math.max(gone.length, added.length) }, (_, index) => [
    gone[index]?.number ?? next + index - gone.length,
    added[index] ?? [],
  ]);
  return { edits: { ...state.edits, ...Object.fromEntries(changes) } };
}

/** @param {Page} page @param {() => void} redraw */
export function setUpSharing({ current, attempt, tell }, redraw) {
  const columns = field("#columns");
  /** A reader who lacks the author's table can save it too. The command then reads that, until the data changes. */
  let saved = "";
  /** @type {Experiment["problem"] | null} */
  let listed = null;
  /** @type {Experiment["state"] | null} */
  let shown = null;

  find("#data").hidden = !setup.data;
  find("#data").addEventListener("toggle", redraw);
  find("#use-columns").addEventListener("click", () => {
    const [heldOut, { pasted }] = [current().problem.fit?.rows.some((row) => row.isHeldOut), current().state];
    if (!attempt(() => withTable(current(), readTable(columns.value, current().state.loss === "log-loss")))) return;
    const { names, rows } = /** @type {Fit} */ (current().problem.fit);
    const first = names.map((name, column) => `${name} = ${brief(rows[0].values[column], 10)}`).join("; ");
    const isNew = heldOut && !rows.some((row) => row.isHeldOut);
    const { state } = current();
    const rate = state.runs.map((run) => brief(run.eta)).join("; ");
    const remarks = [
      say("read", { count: brief(rows.length), first }),
      isNew && say("none-held-out"),
      state.pasted !== pasted && say("new-problem", { rate, count: brief(state.steps, 6) }),
    ];
    tell(remarks.filter(Boolean).join(" "));
  });
  find("#reset").addEventListener("click", () => {
    for (const input of document.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
    // Back then undoes it.
    history.replaceState(null, "", `#${addressOf(current().state)}`);
    history.pushState(null, "", "#");
    [saved, shown] = ["", null];
    attempt(() => OPENING);
  });
  find("#copy-link").addEventListener("click", () => copy(find("#copy-link"), find("#link")));
  find("#copy-command").addEventListener("click", () => copy(find("#copy-command"), find("#command")));
  find("#save").addEventListener("click", () => {
    const { fit } = current().problem;
    if (!fit) return;
    const href = URL.createObjectURL(new Blob([savedData(fit)], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: savedFile(fit) }).click();
    saved = savedFile(fit);
    shown = null;
    redraw();
  });

  /** @param {Experiment} experiment */
  return function show(experiment) {
    const { state, problem } = experiment;
    if (problem.fit && problem !== listed && find("#data").hasAttribute("open")) {
      columns.value = tableAsText(problem.fit);
      listed = problem;
    }
    if (state === shown) return;
    shown = state;
    const [table, ...others] = setup.files;
    const ownFile = problem.fit ? savedFile(problem.fit) : "";
    const readsSavedData = hasOtherData(state) || (!!saved && saved === ownFile);
    const files = [readsSavedData ? ownFile : table, ...others].filter(Boolean);
    const leavesOut = readsSavedData && problem.fit?.rows.some((row) => row.isHeldOut);
    const notes = [
      files.length ? say("needs-files", { name: files.join(", ") }) : "",
      leavesOut ? say("without-held-out") : "",
    ];
    // Each word is kept whole, or a line could break between a flag's hyphens.
    const words = commandFor(experiment, readsSavedData).map((word) =>
      Object.assign(document.createElement("span"), { textContent: word }),
    );
    find("#command").replaceChildren(...words.flatMap((word) => [" ", word]).slice(1));
    setText(find("#needs"), notes.join(" ").trim());
    setText(find("#link"), `${location.href.split("#")[0]}#${addressOf(state)}`);
    setText(find("#share [role=status]"), "");
    find("#save").hidden = !readsSavedData && !table;
  };
}
