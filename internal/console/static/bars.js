// Days drawn as bars, from 00:00 to 24:00.

import { h, svg } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { asText, clockOf, DAY, lengthText, minuteOf, secondsOf, shortDateText, weekdayText } from "./time.js";

const percent = (seconds) => `${((100 * seconds) / DAY).toFixed(2)}%`;

function block(kind, { from, to }) {
  const visible = 200; // seconds
  return svg("rect", {
    class: kind,
    x: percent(from),
    width: percent(Math.max(to - from, visible)),
    height: "100%",
    rx: 3,
  });
}

export function spansText(day) {
  const listed = 3;
  if (day.on.length === 0) return t("bar.off");
  if (day.on.length > listed) return t("bar.many", { n: day.on.length });
  return day.on.map(({ from, to }) => `${clockOf(from)}–${clockOf(to)}`).join(t("list.comma"));
}

const upright = (kind, seconds) =>
  svg("line", { class: kind, x1: percent(seconds), x2: percent(seconds), y1: 0, y2: "100%" });

/** The schedule's hours are solid. Where another rule decides, the bar is outlined: filled for on, hollow for off. */
export function bar(day, now) {
  return svg(
    "svg",
    { class: "bar", role: "img", "aria-label": spansText(day) },
    svg("title", {}, spansText(day)),
    block("track", { from: 0, to: DAY }),
    [6, 12, 18].map((hour) => upright("tick", hour * 3600)),
    day.on.map((span) => block("on", span)),
    day.held.map((span) => block(`held held-${span.state ?? "off"}`, span)),
    now.startsWith(day.date) && upright("now", secondsOf(minuteOf(now))),
  );
}

export const scale = () =>
  h(
    "div.scale",
    { "aria-hidden": true },
    [0, 6, 12, 18, 24].map((hour) => h("span", {}, hour)),
  );

export const holidayTag = (entry) =>
  entry &&
  h(
    "span.tag",
    { class: entry.as === "off" ? "holiday" : "workday" },
    [entry.label, asText(entry.as)].filter(Boolean).join(" · "),
  );

export function week(days, now) {
  const line = (day) => {
    const today = now.startsWith(day.date);
    const total = day.on.reduce((sum, { from, to }) => sum + to - from, 0);
    return h(
      "div.day",
      { class: today && "today" },
      h(
        "span.date",
        {},
        h("b", {}, today ? t("today") : weekdayText(day.date)),
        h("small", {}, shortDateText(day.date)),
      ),
      h(
        "div",
        {},
        bar(day, now),
        h(
          "p.spans",
          {},
          h("span", {}, spansText(day)),
          holidayTag(day.entry),
          day.named && h("span.tag.workday", {}, t("dating.named")),
          total > 0 && h("span.total", {}, lengthText(total)),
        ),
      ),
    );
  };
  return h(
    "div.week",
    { key: "week" },
    h("div.day", {}, h("span"), scale()),
    days.map(line),
    days.some((day) => day.held.length > 0) && h("p.hint", {}, t("bar.held")),
  );
}
