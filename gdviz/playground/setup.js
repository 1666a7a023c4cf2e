// What gdviz wrote into the page. gdviz/playground/contents.py makes it.
/** @import {Method, Objective, Run} from "./arithmetic/descent.js" */
/** @import {Program} from "./arithmetic/formula.js" */

/**
 * @typedef {Omit<Objective, "value" | "measure"> & FormulaParts} Formula
 * @typedef {object} FormulaParts
 * @property {Program} program
 * @property {string[]} texts The formula and its derivatives, written out. One that is too long is empty.
 * @property {string[]} variables
 * @property {number[][]} domain Its low corner and its high one.
 *
 * @typedef {object} Table
 * @property {string[]} names Of the features, and then of y.
 * @property {number[][]} rows
 * @property {string[]} classes The values of y that count as 0 and as 1, if it has two.
 *
 * @typedef {object} Data
 * @property {Table} table
 * @property {number} heldOut So many of the last rows are not descended on.
 * @property {string} intercept
 * @property {string} scale
 * @property {number} huberDelta
 * @property {number} l2
 *
 * @typedef {object} Scene What a scene can draw. An empty list of numbers stands for any number.
 * @property {string} name
 * @property {number[]} parameters
 * @property {number[]} features
 * @property {string[]} models
 * @property {string[]} compares
 * @property {string[]} defaults The names of the settings for which it has its own.
 *
 * @typedef {object} Setup
 * @property {{runs: Run[], start: number[], steps: number, loss: string, degree: number}} opening
 * @property {Formula | null} formula
 * @property {Data | null} data
 * @property {Method} method
 * @property {Record<string, string>} rules Each one's label.
 * @property {Record<string, string[]>} ruleLines Each one's equations.
 * @property {{loss: string, rate: string, prediction: string, count: string}} symbols
 * @property {Record<string, string>} losses Each one's label.
 * @property {Record<string, (string | {value: string})[]>} words
 * @property {string} parameter The parameters' letter.
 * @property {string | null} font
 * @property {string} decimalMark
 * @property {number | null} digits
 * @property {Record<string, string>} colors By role.
 * @property {{rows: number, steps: number, runs: number, terms: number, degree: number, work: number}} limits
 * @property {Scene[]} scenes In the order in which they are tried for the command.
 * @property {{source: string[], shared: string[], range: string[], ofRules: Record<string, string[][]>}} flags
 * @property {string[]} files Those that the flags name; the data's is the first, or is empty.
 * @property {string} savedStem What the name of a file of saved data begins with.
 */

/** @type {Setup} */
export const setup = JSON.parse(document.getElementById("setup")?.textContent ?? "");
