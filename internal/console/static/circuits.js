// @ts-check
// Each circuit's load against its limit, and the plan for its next opening.

import { get, latest, link } from "./api.js";
import { empty } from "./parts.js";
import { h, patch, svg } from "./shared/dom.js";
import { number, t } from "./shared/words.js";
import { site } from "./site.js";
import { minuteOf, when } from "./time.js";

/**
 * @typedef {object} Warmup
 * @property {string} device
 * @property {string} [name]
 * @property {string} opening
 * @property {string} [start] absent if it can never start
 * @property {string} [hot]
 * @property {number} watts
 * @property {boolean} late
 *
 * @typedef {object} Circuit
 * @property {string} name
 * @property {number | null} max_watts
 * @property {number} watts
 * @property {number} devices
 * @property {string[]} heating
 * @property {string[]} waiting
 * @property {Warmup[]} plan
 * @property {{message: string}[]} warnings
 */

const SHOWN = 24;

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** @type {(kind: string, from: number, to: number) => SVGElement} */
const block = (kind, from, to) =>
  svg("rect", { class: kind, x: percent(from), width: percent(to - from), height: "100%", rx: 3 });

/** @param {Circuit} circuit */
function load({ watts, max_watts: limit }) {
  if (limit === null) return h("p.muted", {}, t("circuits.unlimited", { watts: number(watts) }));
  const over = watts > limit;
  const text = t(over ? "circuits.over" : "circuits.load", { watts: number(watts), limit: number(limit) });
  return h(
    "div",
    {},
    h("p", { class: over && "live" }, h("b", {}, text)),
    svg(
      "svg",
      { class: "bar", "aria-hidden": true },
      block("track", 0, 1),
      block(over ? "late" : "heats", 0, Math.min(1, watts / limit)),
    ),
  );
}

/** @type {(key: string, ids: string[]) => false | HTMLElement} */
const members = (key, ids) =>
  ids.length > 0 &&
  h(
    "p.members",
    {},
    h("span.muted", {}, t(key)),
    ids.slice(0, SHOWN).map((device) => h("a", { href: link("device", { device }) }, device)),
    ids.length > SHOWN && h("span.muted", {}, t("more", { n: ids.length - SHOWN })),
  );

/** @param {Warmup[]} plan */
function picture(plan) {
  const instants = plan.flatMap(({ opening, start, hot }) => [opening, start ?? opening, hot ?? opening]);
  instants.sort((a, b) => Date.parse(a) - Date.parse(b));
  const [first, last] = [instants[0], instants[instants.length - 1]];
  /** @param {string} instant */
  const place = (instant) =>
    (Date.parse(instant) - Date.parse(first)) / Math.max(1, Date.parse(last) - Date.parse(first));

  /** @param {Warmup} warmup */
  function row({ device, name, opening, start, hot, watts, late }) {
    const times = start && hot ? `${minuteOf(start)}–${minuteOf(hot)}` : t("circuits.never");
    const x = percent(place(opening));
    return h(
      "div",
      {},
      h(
        "p.spans",
        {},
        h("a", { href: link("device", { device }) }, name || device),
        h("span", {}, `${number(watts)} W`),
        h("span.total", { class: late && "live" }, late && start ? t("circuits.late", { times }) : times),
      ),
      svg(
        "svg",
        { class: "bar", "aria-hidden": true },
        block("track", 0, 1),
        start && hot && block(late ? "late" : "heats", place(start), place(hot)),
        svg("line", { class: "now", x1: x, x2: x, y1: 0, y2: "100%" }),
      ),
    );
  }

  const opening = instants.find((instant) => plan.some((warmup) => warmup.opening === instant));
  // Those that are late must not be the ones left out.
  const shown = plan.length > SHOWN ? plan.toSorted((a, b) => Number(b.late) - Number(a.late)) : plan;
  return h(
    "div.plan",
    {},
    h("h3", {}, t("circuits.plan", { time: when(opening, site.now) })),
    shown.slice(0, SHOWN).map(row),
    h("div.scale", { "aria-hidden": true }, h("span", {}, minuteOf(first)), h("span", {}, minuteOf(last))),
    plan.length > SHOWN && h("p.muted", {}, t("more", { n: plan.length - SHOWN })),
  );
}

/** @param {Circuit} circuit */
const circuitCard = (circuit) =>
  h(
    "section.card.stack.circuit",
    { key: `circuit ${circuit.name}` },
    h(
      "div.card-head",
      {},
      h("h2.grow", {}, circuit.name === "default" ? t("circuits.default") : circuit.name),
      h("small", {}, t("count.devices", { n: circuit.devices })),
    ),
    (circuit.warnings ?? []).map(({ message }) => h("p.notice.warn", {}, message)),
    load(circuit),
    members("circuits.heating", circuit.heating),
    members("circuits.waiting", circuit.waiting),
    circuit.plan.length > 0 && picture(circuit.plan),
  );

export async function circuitsScreen() {
  const list = h("div.stack");
  /** @param {Circuit[]} circuits */
  function draw(circuits) {
    const planned = circuits.some(({ plan }) => plan.length > 0);
    patch(
      list,
      circuits.length > 0
        ? h("div.cards", { key: "cards" }, circuits.map(circuitCard))
        : empty("on", t("circuits.empty"), t("circuits.hint")),
      planned && h("p.hint", {}, t("circuits.legend")),
    );
  }
  const refresh = latest(() => get("circuits"), draw);
  await refresh();
  const title = t("tab.circuits");
  return { title, refresh, element: h("div.stack", {}, h("h1.unseen", {}, title), list) };
}
