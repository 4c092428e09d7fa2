// @ts-check
// The dates of one window: every week, a season, a range, or dates of its own.

import { Refusal } from "./api.js";
import { errorPlace, field, input, select } from "./forms.js";
import { button, iconButton } from "./parts.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { monthText } from "./time.js";

/**
 * @typedef {{from?: string, to?: string, dates?: string[], when?: string}} Dating
 * @typedef {{element: HTMLElement, read: (path: string) => string | undefined}} End
 */

const MAX_DATES = 100;

/** @param {number} count */
const numbered = (count) => Array.from({ length: count }, (_, i) => String(i + 1).padStart(2, "0"));

/** @param {Dating} dating */
function kindOf({ from, to, dates }) {
  if (dates) return "dates";
  if (from?.length === "10-01".length) return "yearly";
  return from || to ? "between" : "weekly";
}

/**
 * A half-typed date has no value, and must not pass for none.
 * @type {(control: HTMLInputElement, path: string) => string}
 */
function dateIn(control, path) {
  if (control.validity.badInput) throw new Refusal(t("error.date"), path);
  return control.value;
}

/** @type {(name: string, value?: string) => HTMLInputElement} */
export const dateInput = (name, value) => input(name, value, { type: "date", max: "9999-12-31" });

/** @type {(key: string, value?: string) => End} */
function datedEnd(key, value) {
  const control = dateInput(key, value);
  return { element: field(t(`dating.${key}`), control), read: (path) => dateIn(control, path) || undefined };
}

/** @type {(key: string, value?: string) => End} */
function yearlyEnd(key, value = key === "from" ? "10-01" : "04-30") {
  const end = t(`dating.${key}`);
  const month = select(`${key}_month`, value.slice(0, 2), numbered(12), (number) => monthText(`2000-${number}-01`));
  const day = select(`${key}_day`, value.slice(3), numbered(31), Number);
  month.ariaLabel = t("dating.month", { end });
  day.ariaLabel = t("dating.day", { end });
  const element = h("fieldset", {}, h("legend", {}, end), h("div.field.monthday", {}, month, day), errorPlace());
  return { element, read: () => `${month.value}-${day.value}` };
}

/** @type {(dates: string[], changed: () => void) => {element: HTMLElement, read: (path: string) => string[]}} */
function dateList(dates, changed) {
  const list = h("div.contents");
  /** @param {string} [date] */
  function add(date) {
    const control = dateInput("date", date);
    control.ariaLabel = t("dating.date");
    const remove = () => {
      row.remove();
      more.disabled = false;
      more.focus();
      changed();
    };
    const row = h("div.field.dateline", {}, control, iconButton("drop-date", "close", t("dating.remove"), remove));
    list.append(row);
    more.disabled = list.children.length >= MAX_DATES;
    return control;
  }
  const more = button("add-date", "add", t("dating.add"), () => add().focus(), { class: "quiet" });
  for (const date of dates) add(date);
  /** @param {string} path */
  function read(path) {
    const chosen = [...list.querySelectorAll("input")].map((control) => dateIn(control, path)).filter(Boolean);
    if (chosen.length === 0) throw new Refusal(t("error.date"), path);
    return chosen;
  }
  return { element: h("div.stack.dates", {}, list, more, h("p.hint", {}, t("dating.datesHint")), errorPlace()), read };
}

/**
 * @param {Dating} dating
 * @param {HTMLElement} days the window's weekdays, which dates stand in place of
 * @param {() => void} changed
 * @returns {{element: HTMLElement, read: (path: (key: string) => string) => Dating}}
 */
export function datingEditor(dating, days, changed) {
  const was = kindOf(dating);
  const kind = select("dating", was, ["weekly", "yearly", "between", "dates"], (value) => t(`dating.${value}`));
  /** @type {(name: string, end: typeof datedEnd) => End[]} */
  const endsOf = (name, end) => {
    const { from, to } = name === was ? dating : /** @type {Dating} */ ({});
    return [end("from", from), end("to", to)];
  };
  /** @type {Record<string, End[]>} */
  const ends = { yearly: endsOf("yearly", yearlyEnd), between: endsOf("between", datedEnd) };
  const range = h("div.pair");
  const dates = dateList(dating.dates ?? [""], changed);
  const daysOff = input("when", null, { type: "checkbox", checked: Boolean(dating.when) });
  const label = h("span", {}, t("dating.daysOff"), h("small", {}, t("dating.daysOffHint")));
  const when = h("label.check", {}, daysOff, label);

  function show() {
    range.replaceChildren(...(ends[kind.value] ?? []).map(({ element }) => element));
    range.hidden = range.children.length === 0;
    days.hidden = when.hidden = kind.value === "dates";
    dates.element.hidden = !days.hidden;
  }

  /** @param {(key: string) => string} path */
  function read(path) {
    dates.element.dataset.field = path("dates");
    if (kind.value === "dates") return { dates: dates.read(path("dates")) };
    const [from, to] = (ends[kind.value] ?? []).map((end, i) => {
      const place = path(["from", "to"][i]);
      end.element.dataset.field = place;
      return end.read(place);
    });
    if (kind.value === "between" && !from && !to) throw new Refusal(t("error.date"), path("from"));
    return { from, to, when: daysOff.checked ? "days_off" : undefined };
  }

  kind.oninput = show;
  show();
  return { element: h("div.stack.dating", {}, days, field(t("dating.kind"), kind), range, dates.element, when), read };
}
