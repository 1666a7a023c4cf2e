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

/** The decimal mark that the first telling numeral shows, if one does. @param {string[]} cells */
function decimalMarkOf(cells) {
  const telling = cells.find((text) => NUMERAL.test(text) && /[.,]/.test(text) && !EITHER_WAY.test(text));
  if (!telling) return null;
  const last = telling[Math.max(telling.lastIndexOf("."), telling.lastIndexOf(","))];
  const isRepeated = telling.indexOf(last) !== telling.lastIndexOf(last);
  return (last === ".") === isRepeated ? "," : ".";
}

/**
 * A column's values, with NaN for what is no number. Only the column itself can show that a mark parts thousands.
 * @param {string[]} cells @param {string} usualMark
 */
function numbersIn(cells, usualMark) {
  const own = decimalMarkOf(cells);
  const doubtful = own ? null : cells.find((cell) => EITHER_WAY.test(cell) && !cell.includes(usualMark));
  if (doubtful) throw new Refusal("ambiguous", { cell: doubtful });
  const [point, thousands] = (own ?? usualMark) === "." ? ["\\.", ","] : [",", "\\."];
  const whole = new RegExp(`^[-+]?([1-9]\\d{0,2}(${thousands}\\d{3})+|\\d*)(${point}\\d*)?(e[-+]?\\d+)?$`, "i");
  return cells.map((cell) =>
    NUMERAL.test(cell) && whole.test(cell)
      ? Number(cell.replace(new RegExp(thousands, "g"), "").replace(",", "."))
      : Number.NaN,
  );
}

/** Those that are not empty, each with its number. @param {string} text */
function linesOf(text) {
  const all = text.split(/\r\n?|\n/);
  const filled = all.filter((line) => /[^\s,;]/.test(line));
  if (filled.length > setup.limits.rows + 10) throw new Refusal("too-many-rows", { most: brief(setup.limits.rows) });
  const sample = (filled[filled.length - 1] ?? "").replace(/"[^"]*"/g, "0");
  const separator = ["\t", ";"].find((mark) => sample.includes(mark)) ?? (/[\d.] +[^\s,]/.test(sample) ? null : ",");
  return all
    .map((line, index) => ({
      number: String(index + 1),
      cells: separator ? cellsOf(line, separator) : cellsOf(line.trim(), "(?<=\\S) +"),
    }))
    .filter((line) => line.cells.length);
}

/** One or two features, and then y. @param {string} text @param {boolean} classifies @returns {Table} */
export function readTable(text, classifies) {
  const lines = linesOf(text);
  // A title has one cell. After it, the first line is the header unless it begins with a number.
  const top = lines.findIndex(({ cells }) => cells.length > 1 || NUMERAL.test(cells[0]));
  const header = top < 0 || NUMERAL.test(lines[top].cells[0]) ? null : lines[top].cells;
  // R and pandas write each row's number first, under no name.
  const skipped = header?.[0] === "" && header.length > 2 ? 1 : 0;
  const body =
    top < 0 ? [] : lines.slice(header ? top + 1 : top).map((line) => ({ ...line, cells: line.cells.slice(skipped) }));
  const width = Math.max(0, ...body.map(({ cells }) => cells.length));
  if (width < 2 || (width > 3 && body[0].cells.length > 3)) throw new Refusal("two-columns");
  const usualWidth = Math.max(body[0].cells.length, 2);
  const uneven = body.find(({ cells }) => cells.length !== usualWidth);
  if (uneven) throw new Refusal("uneven-row", { line: uneven.number, count: String(usualWidth) });

  const usualMark = decimalMarkOf(body.flatMap(({ cells }) => cells)) ?? setup.decimalMark;
  const texts = body[0].cells.map((_, column) => body.map(({ cells }) => cells[column]));
  const columns = texts.map((cells) => numbersIn(cells, usualMark));
  const kinds = columns[width - 1].map((value, row) =>
    Number.isNaN(value) ? texts[width - 1][row].toLowerCase() : String(value),
  );
  const classes = classifies
    ? [...new Set(kinds)].sort((one, other) => Number(one) - Number(other) || one.localeCompare(other))
    : [];
  if (classifies && classes.length !== 2) throw new Refusal("two-classes", { count: String(classes.length) });
  if (classifies) columns[width - 1] = kinds.map((kind) => classes.indexOf(kind));
  const rows = body.map(({ number, cells }, row) =>
    columns.map((values, column) => {
      if (Math.abs(values[row]) <= 1e30) return values[row];
      throw new Refusal("not-a-number", { line: number, cell: cells[column].slice(0, 40) });
    }),
  );
  const usual = width === 2 ? ["x", "y"] : ["x₁", "x₂", "y"];
  const names = usual.map(
    (name, column) => (header?.length === width + skipped && header[column + skipped].slice(0, 80)) || name,
  );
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
