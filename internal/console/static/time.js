// Dates and times. An instant arrives as RFC 3339 in the zone that it is to be
// shown in, and is read as text, so the browser's own zone plays no part.

import { locale, t } from "./shared/words.js";

export const DAY = 86400;
export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

const midnight = (text) => new Date(`${text.slice(0, 10)}T00:00:00Z`);
const formatter = (options) => {
  const format = new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
  return (text) => format.format(midnight(text));
};

export const dateText = formatter({ weekday: "short", month: "short", day: "numeric" });
export const fullDateText = formatter({ year: "numeric", month: "short", day: "numeric" });
export const shortDateText = formatter({ month: "short", day: "numeric" });
export const monthText = formatter({ month: "short" });
export const yearMonthText = formatter({ year: "numeric", month: "long" });
export const weekdayText = formatter({ weekday: "short" });

export const runText = ({ from, to }) =>
  from === to ? fullDateText(from) : `${fullDateText(from)} – ${fullDateText(to)}`;

export const daysBetween = (from, to) => (midnight(to) - midnight(from)) / (DAY * 1000);
export const addDays = (date, days) => new Date(+midnight(date) + days * DAY * 1000).toISOString().slice(0, 10);
export const minuteOf = (instant) => instant.slice(11, 16);

/** "UTC+08:00" if the instant is not in the zone of the other, else "". */
export function offsetUnlike(instant, other) {
  const offset = (text) => text.match(/[+-]\d\d:\d\d$/)?.[0] ?? "";
  return offset(instant) === offset(other) ? "" : `UTC${offset(instant)}`;
}

export function secondsOf(clock) {
  const [hours, minutes, seconds = 0] = clock.split(":").map(Number);
  return hours * 3600 + minutes * 60 + seconds;
}

export function clockOf(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((n) => String(Math.floor(n)).padStart(2, "0"));
  return parts.slice(0, seconds % 60 ? 3 : 2).join(":");
}

/** An instant as briefly as is clear at now. */
export function when(instant, now) {
  const time = clockOf(secondsOf(instant.slice(11, 19)));
  const days = daysBetween(now, instant);
  if (days === 0) return time;
  if (Math.abs(days) === 1) return t(days > 0 ? "time.tomorrow" : "time.yesterday", { time });
  if (days > 0 && days < 7) return `${weekdayText(instant)} ${time}`;
  return `${(Math.abs(days) < 180 ? shortDateText : fullDateText)(instant)} ${time}`;
}

/** An instant with its weekday and date, or if that is far from now, its year. */
export const dayTimeText = (instant, now) =>
  `${(Math.abs(daysBetween(now, instant)) < 180 ? dateText : fullDateText)(instant)} ${minuteOf(instant)}`;

export function lengthText(seconds) {
  if (seconds > 0 && seconds < 60) return t("time.seconds", { n: seconds });
  const minutes = Math.round(seconds / 60);
  const [n, m] = [Math.floor(minutes / 60), minutes % 60];
  return t(m === 0 ? "time.hours" : n === 0 ? "time.minutes" : "time.hoursMinutes", { n, m });
}

/** Reads days as the gateway spells them: "daily" or "mon,wed-fri". */
export function parseDays(text) {
  if (text === "daily") return [...WEEKDAYS];
  return text.split(",").flatMap((run) => {
    const [first, last = first] = run.split("-");
    return WEEKDAYS.slice(WEEKDAYS.indexOf(first), WEEKDAYS.indexOf(last) + 1);
  });
}

function daysText(text) {
  if (text === "daily") return t("days.daily");
  const run = (names) =>
    names
      .split("-")
      .map((day) => t(`day.${day}`))
      .join(t("days.to"));
  return text.split(",").map(run).join(t("list.comma"));
}

const LEAP_YEAR = 2000;
const boundText = (bound) => bound && (bound.length > 5 ? fullDateText(bound) : shortDateText(`${LEAP_YEAR}-${bound}`));

/** The days and dates on which a window starts. */
export function datingText({ days, dates, from, to, when }) {
  if (dates) return dates.map(fullDateText).join(t("list.comma"));
  const ends = { from: boundText(from), to: boundText(to) };
  const range = (from || to) && t(from && to ? "dating.range" : from ? "dating.since" : "dating.until", ends);
  return [daysText(days), range, when && t("dating.daysOff")].filter(Boolean).join(" · ");
}

export const windowText = (window) => `${datingText(window)} ${window.on}–${window.off}`;

/** How a calendar's entry treats its dates. */
export const asText = (as) => (WEEKDAYS.includes(as) ? t("as.weekday", { day: t(`day.${as}`) }) : t(`as.${as}`));
