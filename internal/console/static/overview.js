// The first screen: alerts, then the devices by group.

import { isAdmin } from "./access.js";
import { get, latest, link } from "./api.js";
import { bar, holidayTag, scale } from "./bars.js";
import { editDetails } from "./details.js";
import { foundLink } from "./found.js";
import { icon } from "./icons.js";
import { attempt, button, empty, listControls } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { number, t } from "./shared/words.js";
import { alertsPanel, site } from "./site.js";
import { headline, nextText, reported, stateIcon } from "./state.js";

const filters = ["all", "on", "off", "manual", "attention"];

function row(device) {
  return h(
    "a.row",
    { key: device.device, href: link("device", { device: device.device }) },
    stateIcon(device),
    h("span.who", {}, h("b", {}, device.name ?? device.device), device.name && h("small", {}, device.device)),
    h("span.state", {}, h("b", {}, headline(device)), reported(device, device.broker_down)),
    h(
      "span.cause",
      {},
      h("span", {}, t(`reason.${device.reason}`)),
      h("small", {}, nextText(device, device.now)),
      device.wanted === "on" &&
        device.unprotected &&
        h("small", { title: t(`unprotected.${device.unprotected}`) }, t("backstop.lacking")),
    ),
    bar(device.today, device.now),
  );
}

function section({ group, matched, rows }) {
  const entry = rows[0].today.entry;
  const shared = rows.every((device) => JSON.stringify(device.today.entry) === JSON.stringify(entry));
  return h(
    "section.card.group",
    { key: `group ${group}` },
    h(
      "div.group-head",
      {},
      h(
        "div.title",
        {},
        h("h2", {}, group || t("overview.ungrouped")),
        h("small", {}, t("count.devices", { n: matched })),
        shared && holidayTag(entry),
      ),
      scale(),
    ),
    rows.map(row),
  );
}

export async function overviewScreen(query) {
  if (!filters.includes(query.show)) delete query.show;
  const [alerts, tiles, list, chosen] = [h("div.contents"), h("div.tiles"), h("div.stack"), h("div.contents")];
  const found = foundLink();
  const refresh = latest(async () => (await Promise.all([get("overview", query), found.refresh()]))[0], draw);
  const { choose, searchBox, pager } = listControls("", query, refresh);
  const add = (name) => button(name, "add", t("details.add"), () => attempt(editDetails), { class: "primary" });
  const toolbar = h("div.toolbar", {}, searchBox(t("overview.search")), chosen, isAdmin() && add("add"));

  function tile(name, count) {
    const pressed = name === (query.show ?? "all");
    return h(
      "button.tile",
      { name, class: count > 0 && `tile-${name}`, "aria-pressed": pressed, onclick: () => choose({ show: name }) },
      h("b", {}, number(count)),
      h("span", {}, t(`filter.${name}`)),
    );
  }

  function nothing() {
    if (site.devices > 0) return empty("search", t("overview.noMatch"), t("overview.noMatchText"));
    if (!isAdmin()) return empty("devices", t("overview.empty"), "");
    const upload = h("a.button", { href: link("sheet") }, icon("upload"), t("sheet.upload"));
    return empty("devices", t("overview.empty"), t("overview.emptyText"), add("first"), upload);
  }

  function draw(data) {
    tiles.hidden = toolbar.hidden = site.devices === 0 && data.matched === 0;
    tiles.classList.toggle("crowded", data.counts.all >= 1000);
    patch(alerts, alertsPanel());
    patch(
      tiles,
      filters.map((name) => tile(name, data.counts[name])),
    );
    patch(
      chosen,
      query.group &&
        button("group", "close", query.group, () => choose({ group: "" }), { "aria-label": t("overview.allGroups") }),
    );
    patch(list, data.matched > 0 ? data.sections.map(section) : nothing(), pager(data));
  }

  await refresh();
  const title = t("tab.devices");
  return { title, refresh, element: h("div.stack", {}, h("h1.unseen", {}, title), alerts, found.element, tiles, toolbar, list) };
}
