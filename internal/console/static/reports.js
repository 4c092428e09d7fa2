// @ts-check
// A month's hours and energy, by group and then by device.

import { get, latest, link, withQuery } from "./api.js";
import { icon } from "./icons.js";
import { card, heading, iconButton, listControls } from "./parts.js";
import { h, patch, svg } from "./shared/dom.js";
import { languageHeader, t } from "./shared/words.js";
import { site } from "./site.js";
import { addDays, yearMonthText } from "./time.js";

/**
 * @typedef {object} Use
 * @property {number} hours_on
 * @property {number} hours_off
 * @property {number} hours_unknown
 * @property {number | null} metered_kwh
 * @property {number | null} estimated_kwh
 *
 * @typedef {Use & {label: string, about: string, href: string}} Line
 *
 * @typedef {object} Month What /console/month gives.
 * @property {string} from
 * @property {Use} total
 * @property {(Use & {group: string, devices: number})[]} [groups]
 * @property {(Use & {device: string, name: string})[]} [devices]
 * @property {boolean} may_back_up
 * @property {number} page
 * @property {number} pages
 */

/** What was not measured is null, which is not the same as zero. */
export const measures = {
  /** @param {Use} use */
  hours: (use) => (use.hours_on + use.hours_off > 0 ? use.hours_on : null),
  /** @param {Use} use */
  energy: ({ metered_kwh: metered, estimated_kwh: estimated }) =>
    (metered ?? estimated) === null ? null : (metered ?? 0) + (estimated ?? 0),
};
const kinds = /** @type {const} */ (["hours", "energy"]);

/** @type {(kind: "hours" | "energy", use: Use) => string} */
function amountText(kind, use) {
  const amount = measures[kind](use);
  if (amount === null) return t("usage.unknown");
  return `${kind === "energy" && use.estimated_kwh ? "≈ " : ""}${t(`usage.${kind}.amount`, { amount })}`;
}

/** @param {Line[]} lines */
function chart(lines) {
  /** @type {(kind: "hours" | "energy", line: Line) => HTMLElement} */
  function bar(kind, line) {
    const top = Math.max(0.1, ...lines.map((other) => measures[kind](other) ?? 0));
    const width = `${(100 * (measures[kind](line) ?? 0)) / top}%`;
    const drawn = svg("svg", { "aria-hidden": true }, svg("rect", { width, height: "100%", rx: 3 }));
    return h("span.measure", { "data-kind": kind }, drawn, h("span", {}, amountText(kind, line)));
  }
  return lines.map((line) =>
    h(
      "a.usage-line",
      { key: line.href, href: line.href },
      h("span", {}, h("b", {}, line.label), " ", h("small", {}, line.about)),
      kinds.map((kind) => bar(kind, line)),
    ),
  );
}

/** @type {(data: Month, month: string) => Line[]} */
const linesOf = ({ groups = [], devices = [] }, month) => [
  ...groups.map((use) => ({
    ...use,
    label: use.group || t("overview.ungrouped"),
    about: t("count.devices", { n: use.devices }),
    href: link("reports", { month, members: 1, group: use.group }),
  })),
  ...devices.map((use) => ({
    ...use,
    label: use.name || use.device,
    about: use.name && use.device,
    href: link("device", { device: use.device }),
  })),
];

/** @type {(href: string, id: string, text: string) => HTMLElement} */
const download = (href, id, text) => h("a.button", { href, id, download: true }, icon("download"), text);

/** @param {Use} total */
const totals = (total) =>
  h(
    "div.pair.totals",
    {},
    kinds.map((kind) => h("p", { "data-kind": kind }, h("small", {}, t(`reports.${kind}`)), h("b", {}, amountText(kind, total)))),
  );

/** @param {Record<string, string>} query */
export async function reportsScreen(query) {
  const element = h("div.stack.narrow");
  const load = latest(() => get("month", query, 60), draw);
  const { choose, pager } = listControls("reports", query, load);

  /** @param {Month} data */
  function draw(data) {
    const month = data.from.slice(0, 7);
    /** @param {number} days */
    const turn = (days) => () => choose({ month: addDays(data.from, days).slice(0, 7) });
    const file = withQuery("/console/month.csv", { month, language: languageHeader["Tapwheel-Language"] });
    const title = query.members ? query.group || t("overview.ungrouped") : t("tab.reports");
    const lines = linesOf(data, month);
    patch(
      element,
      heading(
        { title, subtitle: undefined, back: query.members && link("reports", { month }) },
        download(file, "download", t("reports.download")),
      ),
      card(
        "month",
        yearMonthText(data.from),
        [
          iconButton("earlier", "back", t("reports.earlier"), turn(-1)),
          iconButton("later", "forward", t("reports.later"), turn(31), { disabled: month >= site.now.slice(0, 7) }),
        ],
        totals(data.total),
        h("div", {}, chart(lines)),
        h("p.hint", {}, t(lines.length > 0 ? "reports.hint" : "overview.empty")),
      ),
      pager(data),
      data.may_back_up &&
        !query.members &&
        card(
          "backup",
          t("reports.backup"),
          download("/console/backup", "backup-file", t("reports.backupFile")),
          h("p.muted", {}, t("reports.backupText")),
        ),
    );
  }

  await load();
  return { title: t("tab.reports"), element };
}
