// What a device has done: its history, and charts of hours on and energy.

import { button } from "./parts.js";
import { measures } from "./reports.js";
import { h, svg } from "./shared/dom.js";
import { number, t } from "./shared/words.js";
import { site } from "./site.js";
import { dateText, shortDateText, when } from "./time.js";

const describe = ({ title, about }) => [h("b", {}, title), h("small", {}, about)];

/** readEarlier is given if there may be more. */
export function historyList(entries, readEarlier) {
  if (entries.length === 0) return h("p.muted", {}, t("history.none"));
  const upFront = 6;
  const items = entries
    .map((entry) => h("li", {}, h("span.grow", {}, describe(entry)), h("time", {}, when(entry.at, site.now))))
    .reverse();
  return h(
    "div",
    { key: "entries" },
    h("ol.history", {}, items.slice(0, upFront)),
    items.length > upFront &&
      h(
        "details",
        {},
        h("summary", {}, t("history.earlier")),
        h("ol.history", {}, items.slice(upFront)),
        readEarlier && button("more", null, t("history.more"), readEarlier),
      ),
  );
}

/** valueOf gives null for a date that was not measured, which is not the same as zero. */
function chart(kind, title, days, valueOf) {
  const values = days.map(valueOf);
  const top = Math.max(1, ...values);
  const amount = (value) => (value === null ? t("usage.unknown") : t(`usage.${kind}.amount`, { amount: value }));
  const column = (day, i) => {
    const value = values[i];
    const height = Math.max(1, (82 * value) / top);
    const label = `${dateText(day.date)}: ${amount(value)}`;
    const x = (offset) => `${(100 * (i + offset)) / days.length}%`;
    return svg(
      "g",
      { role: "img", "aria-label": label },
      svg("title", {}, label),
      value !== null && svg("rect", { x: x(0.14), width: `${72 / days.length}%`, y: 98 - height, height, rx: 2 }),
      svg(
        "text",
        { class: "value", x: x(0.5), y: 94 - height },
        value === null ? "–" : number(value, value < 100 ? 1 : 0),
      ),
      svg("text", { x: x(0.5), y: 113 }, Number(day.date.slice(8))),
    );
  };
  return h(
    "figure.chart",
    { class: kind },
    h("figcaption", {}, h("span", {}, title), h("b", {}, amount(values.reduce((sum, value) => sum + value, 0)))),
    svg("svg", { height: 116 }, days.map(column)),
  );
}

export function usageCharts(days) {
  const any = (key) => days.some((day) => day[key] !== null);
  const { hours, energy } = measures;
  const basis = !any("estimated_kwh") ? "usage.metered" : any("metered_kwh") ? "usage.mixed" : "usage.estimated";
  if (days.every((day) => hours(day) === null)) return h("p.muted", {}, t("usage.none"));
  return [
    chart("hours", t("usage.hours"), days, hours),
    (any("metered_kwh") || any("estimated_kwh")) && chart("energy", t(basis), days, energy),
    h("p.hint", {}, t("usage.period", { from: shortDateText(days[0].date), to: shortDateText(days.at(-1).date) })),
  ];
}
