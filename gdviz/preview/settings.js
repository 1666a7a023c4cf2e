// The settings of the whole file: its title, language, columns and voice.
/** @import {Draft} from "./connection.js" */
import { change, find, known, say } from "./connection.js";
import { arranged, copyOf, listOf, setText, tieSwitch, tieText } from "./fields.js";

/** @param {string} name */
const setting = (name) => find(`[data-name="${name}"]`);
/** @param {string} column @param {string} entry */
const isUnitOf = (column, entry) => entry.toLowerCase().startsWith(`${column.toLowerCase()}=`);
/** @param {Draft} draft @param {"x" | "y"} name The file's choice, or else gdviz's. */
const chosen = (draft, name) =>
  listOf(draft.typed[name] ?? draft[name]).map(
    (each) =>
      draft.columns.find((column) => column.toLowerCase() === each.toLowerCase()) ??
      draft.columns[Number(each) - 1] ??
      each,
  );

/** @param {string} column */
function newColumn(column) {
  const row = copyOf("column");
  find("th", row).textContent = column;
  /** @param {boolean} isFeature */
  function choose(isFeature) {
    const others = known.draft ? chosen(known.draft, "x").filter((each) => each !== column) : [];
    const features = isFeature ? [...others, column] : others;
    return change("x", () => (features.length ? features : null));
  }
  find(".x", row).addEventListener("change", () => choose(find(".x", row).checked).then(() => known.onChange(true)));
  find(".y", row).addEventListener("change", () => {
    if (known.draft?.typed.x && find(".x", row).checked) choose(false);
    change("y", () => column);
  });
  tieText(find(".unit", row), "unit", (text, now) => {
    const units = [...listOf(now).filter((entry) => !isUnitOf(column, entry)), ...(text ? [`${column}=${text}`] : [])];
    return units.length ? units : null;
  });
  return row;
}

export function setUpSettings() {
  for (const name of ["title", "row-name"]) tieText(setting(name), name);
  tieSwitch(setting("narrate"), "narrate");
  setting("lang").addEventListener("change", () => {
    const { value } = setting("lang");
    change("lang", () => value);
  });
}

/** @param {Draft} draft */
export function showSettings(draft) {
  const { typed, columns, languages } = draft;
  for (const name of ["title", "row-name"]) setText(setting(name), listOf(typed[name]).join(","));
  setting("row-name").placeholder = say("row-example");
  Object.assign(setting("narrate"), { checked: !!typed.narrate || draft.hasAVoice, disabled: draft.hasAVoice });
  const own = String(typed.lang ?? "en");
  const names = Object.entries({ [own]: own, ...languages });
  arranged(
    '[data-name="lang"]',
    names.map(([code, name]) => [code, () => new Option(name, code)]),
  );
  setting("lang").value = own;
  for (const each of document.querySelectorAll(".of-data")) each.toggleAttribute("hidden", !columns.length);
  const rows = arranged(
    "#columns tbody",
    columns.map((column, index) => [`${index} ${column}`, () => newColumn(column)]),
  );
  columns.forEach((column, index) => {
    const [x, y, unit] = ["x", "y", "unit"].map((name) =>
      Object.assign(find(`.${name}`, rows[index]), { ariaLabel: `${column}: ${say(name)}` }),
    );
    x.checked = chosen(draft, "x").includes(column);
    y.checked = chosen(draft, "y").includes(column);
    const entry = listOf(typed.unit).find((each) => isUnitOf(column, each));
    setText(unit, entry?.slice(column.length + 1) ?? "");
    unit.placeholder = draft.units[index];
    unit.disabled = !(x.checked || y.checked || entry);
  });
}
