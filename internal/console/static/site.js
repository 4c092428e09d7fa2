// The gateway as last heard from, and its alerts.

import { link } from "./api.js";
import { icon } from "./icons.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { when } from "./time.js";

export const site = { now: "", alerts: [], alert_counts: {} };

export const alertCount = () => Object.values(site.alert_counts).reduce((sum, n) => sum + n, 0);

function alertItem(alert, linked) {
  const exists = alert.device && !alert.subject;
  const href =
    alert.kind === "calendar" ? link("calendars") : exists && linked && link("device", { device: alert.device });
  return h(
    href ? "a.alert" : "div.alert",
    { key: [alert.kind, alert.device, alert.subject].join(" "), href },
    icon("warning"),
    h("span.grow", {}, h("b", {}, alert.title), h("small", {}, alert.advice, !linked && [" ", alert.clears])),
    h("time", {}, when(alert.since.slice(0, 16), site.now)),
  );
}

export function alertsPanel() {
  const total = alertCount();
  if (total === 0) return null;
  const upFront = 3;
  const items = site.alerts.map((alert) => alertItem(alert, true));
  return h(
    "section.alerts",
    { key: "alerts", "aria-label": t("alerts.count", { n: total }) },
    items.slice(0, upFront),
    total > upFront &&
      h(
        "details",
        { key: "more" },
        h("summary", {}, t("alerts.more", { n: total - upFront })),
        items.slice(upFront),
        total > items.length && h("a.alert", { key: "rest", href: link("", { show: "attention" }) }, t("alerts.rest")),
      ),
  );
}

export function ownAlerts(own) {
  return (
    own.length > 0 &&
    h(
      "section.alerts",
      { key: "alerts" },
      own.map((alert) => alertItem(alert, false)),
    )
  );
}
