// @ts-check
// What a preview finds wrong with a schedule that could still be saved.

import { firstFew } from "./outcome.js";
import { t } from "./shared/words.js";
import { asText, runText } from "./time.js";

/**
 * @typedef {{from: string, to: string, as: string, label?: string}} Entry
 * @typedef {Entry & {calendar: string, break: Entry, break_calendar: string}} Clash
 */

/** @param {Clash} clash */
const clashText = (clash) =>
  t(clash.calendar === clash.break_calendar ? "clash.within" : "clash.between", {
    dates: runText(clash),
    as: asText(clash.as),
    winner: clash.calendar,
    loser: clash.break_calendar,
    break: clash.break.label ?? runText(clash.break),
  });

/**
 * @param {{warnings: {message: string}[] | null, clashes: Clash[] | null, clash_count: number}} preview
 * @returns {string[]}
 */
export const cautionsOf = ({ warnings, clashes, clash_count }) => [
  ...(warnings ?? []).map(({ message }) => message),
  ...firstFew((clashes ?? []).map(clashText), clash_count),
];
