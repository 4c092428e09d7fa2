// @ts-check
// When a switch by hand starts and ends. The gateway places the choice on its own clock, and the form shows the result.

import { get, Refusal } from "./api.js";
import { dateInput } from "./dating.js";
import { chip, clearErrors, errorPlace, field, input, showError } from "./forms.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { addDays, dayTimeText, lengthText, offsetUnlike } from "./time.js";

/** @typedef {{from: string, until: string}} Span */

/** @type {Record<string, {minutes: number[], ends: string[]}>} */
const offered = {
  on: { minutes: [30, 60, 120, 240, 480, 1440], ends: ["other"] },
  off: { minutes: [30, 60, 120, 480, 1440, 4320], ends: ["tomorrow", "monday", "other"] },
};

/** @param {number} minutes */
const minutesText = (minutes) => (minutes > 1440 ? t("time.days", { n: minutes / 1440 }) : lengthText(minutes * 60));

/** @type {(name: string, legend: string, choices: string[][], usual: string) => HTMLElement} */
function choice(name, legend, choices, usual) {
  const chips = choices.map(([value, text]) =>
    chip(text, { type: "radio", name, value, checked: value === usual, autofocus: name === "for" && value === usual }),
  );
  return h("fieldset", { "data-field": name }, h("legend", {}, legend), h("div.lengths", {}, chips), errorPlace());
}

/** @type {(name: string, date: string, time: string) => {element: HTMLElement, read: () => string}} */
function moment(name, date, time) {
  const [day, clock] = [dateInput(name, date), input(`${name}_time`, time, { type: "time" })];
  function read() {
    if (!day.value) throw new Refusal(t("error.date"), name);
    if (!clock.value) throw new Refusal(t("error.time"), `${name}_time`);
    return `${day.value}T${clock.value}`;
  }
  return { element: h("div.pair.moment", {}, field(t(`switch.${name}`), day), field(t("switch.time"), clock)), read };
}

/**
 * @param {{device: string} | {group: string}} target
 * @param {string} state
 * @param {(booked: boolean) => void} changed
 * @returns {{element: HTMLElement, read: () => Promise<object>}} read gives the keys of an override request
 */
export function periodEditor(target, state, changed) {
  const { minutes, ends } = offered[state];
  const starts = ["now", "later"].map((value) => [value, t(`switch.${value}`)]);
  const lengths = [...minutes.map((n) => [`${n}m`, minutesText(n)]), ...ends.map((end) => [end, t(`switch.${end}`)])];
  const tomorrow = addDays(site.now, 1);
  const [from, until] = [moment("from", tomorrow, "07:00"), moment("until", tomorrow, "00:00")];
  const said = h("p.notice.period", { role: "status" });
  const element = h(
    "div.stack",
    {},
    choice("start", t("switch.start"), starts, "now"),
    from.element,
    choice("for", t("action.for"), lengths, "60m"),
    until.element,
    said,
    errorPlace(),
  );
  /** @param {string} name */
  const chosen = (name) => element.querySelector(`[name=${name}]:checked`).value;
  let asked = 0;
  /** @type {Promise<Span>} */
  let answer;

  /** @returns {Promise<Span>} */
  async function place() {
    const start = from.element.hidden ? "" : from.read();
    return get("span", { ...target, state, from: start, until: until.element.hidden ? chosen("for") : until.read() });
  }

  async function show() {
    const mine = ++asked;
    [from.element.hidden, until.element.hidden] = [chosen("start") === "now", chosen("for") !== "other"];
    changed(!from.element.hidden);
    said.classList.add("outdated");
    answer = place();
    const span = await answer.catch((error) => error);
    if (mine !== asked) return;
    said.hidden = span instanceof Error;
    if (said.hidden) return showError(element, span);
    clearErrors(element);
    const times = { from: dayTimeText(span.from, site.now), until: dayTimeText(span.until, site.now) };
    const key = `switch.${state}.${from.element.hidden ? "now" : "later"}`;
    patch(said, h("b", {}, t(key, times)), " ", offsetUnlike(span.from, site.now) && offsetUnlike(span.until, site.now));
    said.classList.remove("outdated");
  }

  /** A length from now needs no placing, so it works on a clock that is not trusted. */
  async function read() {
    const length = /^\d+m$/.test(chosen("for")) ? chosen("for") : undefined;
    if (length && from.element.hidden) return { for: length };
    const span = await answer.catch(place);
    return { from: from.element.hidden ? undefined : span.from, until: span.until };
  }

  element.oninput = show;
  show();
  return { element, read };
}

/**
 * A line for each switch that was made for a group, and has not ended.
 * @param {{switches: {state: string, since: string, until: string, devices: number}[] | null, now: string}} group
 * @returns {string[]}
 */
export const standingTexts = ({ switches, now }) =>
  (switches ?? []).map(({ state, since, until, devices }) => {
    const times = { from: dayTimeText(since, now), until: dayTimeText(until, now) };
    const key = `switch.${state}.${Date.parse(since) > Date.parse(now) ? "later" : "now"}`;
    return `${t(key, times)} · ${t("count.devices", { n: devices })}`;
  });
