// Columns that the reader pastes, and the rows as text.
/** @import {Fit} from "./problem.js" */
/** @import {Table} from "./setup.js" */
import { setup } from "./setup.js";
import { brief, Refusal } from "./words.js";

const NUMERAL = /^[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?$/i;
/** Whole numbers with marks between their thousands, or decimals: the mark alone cannot tell which. */
const EITHER_WAY = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;

/** @param {string} line @param {string} separator */
function cellsOf(line, separator) {
  const cell = new RegExp(`(?:^|${separator})(?: *"((?:[^"]|"")*)" *|((?:(?!${separator}).)*))`, "g");
  const cells = [...` ${line}`.matchAll(cell)].map(([, quoted, bare]) =>
    (quoted?.replaceAll('""', '"') ?? bare).trim(),
  );
  while (cells.length && !cells[cells.length - 1]) cells.pop();
  return cells.map((text) =>
    (/^[-−+]?\d{1,3}(\s\d{3})+([.,]\d+)?$/.test(text) ? text.replace(/\s/g, "") : text).replace(/^−/, "-"),
  );
}

/** @param {string[]} numerals */
function decimalMarkOf(numerals) {
  const marked = numerals.filter((text) => /[.,]/.test(text));
  const telling = marked.find((text) => !EITHER_WAY.test(text));
  if (!telling) {
    const foreign = marked.find((text) => !text.includes(setup.decimalMark));
    if (foreign) throw new Refusal("ambiguous", { cell: foreign });
    return setup.decimalMark;
  }
  const last = telling[Math.max(telling.lastIndexOf("."), telling.lastIndexOf(","))];
  const isRepeated = telling.indexOf(last) !== telling.lastIndexOf(last);
  return (last === ".") === isRepeated ? "," : ".";
}

/** One or two features, and then y. @param {string} text @param {boolean} classifies @returns {Table} */
export function readTable(text, classifies) {
  const all = text.split(/\r\n?|\n/);
  const filled = all.filter((line) => /[^\s,;]/.test(line));
  if (filled.length > setup.limits.rows + 10) throw new Refusal("too-many-rows", { most: brief(setup.limits.rows) });
  const sample = (filled[filled.length - 1] ?? "").replace(/"[^"]*"/g, "0").trim();
  const separator = ["\t", ";"].find((mark) => sample.includes(mark)) ?? (/[^\s,] +[^\s,]/.test(sample) ? " +" : ",");
  const lines = all
    .map((line, index) => ({
      number: String(index + 1),
      cells: cellsOf(separator === " +" ? line.trim() : line, separator === " +" ? "(?<=\\S) +" : separator),
    }))
    .filter((line) => line.cells.length);
  const first = lines.findIndex(({ cells }) => cells.length > 1 && NUMERAL.test(cells[0]));
  // Above the header there may be a title, but no row whose first value is only mistyped.
  const mistyped = lines.findIndex(({ cells }) => cells.length > 1 && NUMERAL.test(cells[cells.length - 1]));
  const body = first < 0 ? [] : lines.slice(mistyped >= 0 && mistyped < first - 1 ? mistyped : first);
  const width = body[0]?.cells.length ?? 0;
  if (width < 2 || width > 3) throw new Refusal("two-columns");
  const mark = decimalMarkOf(body.flatMap((line) => line.cells).filter((cell) => NUMERAL.test(cell)));
  const [point, thousands] = mark === "." ? ["\\.", ","] : [",", "\\."];
  const whole = new RegExp(`^[-+]?([1-9]\\d{0,2}(${thousands}\\d{3})+|\\d*)(${point}\\d*)?(e[-+]?\\d+)?$`, "i");
  /** @param {string} cell */
  const numberIn = (cell) =>
    NUMERAL.test(cell) && whole.test(cell)
      ? Number(cell.replace(new RegExp(thousands, "g"), "").replace(",", "."))
      : Number.NaN;

  /** @param {string} cell */
  const classOf = (cell) => (Number.isNaN(numberIn(cell)) ? cell.toLowerCase() : String(numberIn(cell)));
  const kinds = [...new Set(body.map(({ cells }) => classOf(cells[width - 1] ?? "")))];
  const classes = classifies ? kinds.sort((one, other) => Number(one) - Number(other) || one.localeCompare(other)) : [];
  const rows = body.map(({ number, cells }) => {
    if (cells.length !== width) throw new Refusal("uneven-row", { line: number, count: String(width) });
    return cells.map((cell, column) => {
      const value = classifies && column === width - 1 ? classes.indexOf(classOf(cell)) : numberIn(cell);
      if (!(Math.abs(value) <= 1e30)) throw new Refusal("not-a-number", { line: number, cell: cell.slice(0, 40) });
      return value;
    });
  });
  if (classifies && classes.length !== 2) throw new Refusal("two-classes", { count: String(classes.length) });
  const header = lines[first - 1]?.cells;
  const usual = width === 2 ? ["x", "y"] : ["x₁", "x₂", "y"];
  const names = usual.map((name, column) => (header?.length === width && header[column].slice(0, 80)) || name);
  return { names, rows, classes };
}

/** In the form in which a spreadsheet copies them. @param {Fit} fit */
export function tableAsText({ rows, names, classes, classifies }) {
  const lines = rows.map(({ values }) =>
    values.map((value, column) =>
      classifies && column === names.length - 1 ? classes[value] : String(value).replace(".", setup.decimalMark),
    ),
  );
  return [names, ...lines].map((cells) => cells.join("\t")).join("\n");
}
