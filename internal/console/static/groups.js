// The groups, each with the schedule that its members share.

import { isAdmin, mayOperate } from "./access.js";
import { groupButtons } from "./actions.js";
import { get, latest, link } from "./api.js";
import { bar, holidayTag, scale } from "./bars.js";
import { ask, checkName, field, input } from "./forms.js";
import { icon } from "./icons.js";
import { attempt, button, empty, listControls } from "./parts.js";
import { standingTexts } from "./period.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { datingText } from "./time.js";

function hours(schedule) {
  const listed = 4;
  if (!schedule) return h("p.muted", {}, t("groups.noSchedule"));
  if (!schedule.enabled) return h("p.muted", {}, t("schedule.disabled"));
  if (schedule.windows.length === 0) return h("p.muted", {}, t("schedule.noWindows"));
  return h(
    "ul.hours",
    {},
    schedule.windows
      .slice(0, listed)
      .map((window) => h("li", {}, h("span", {}, datingText(window)), h("b", {}, `${window.on}–${window.off}`))),
    schedule.windows.length > listed && h("li.muted", {}, t("more", { n: schedule.windows.length - listed })),
  );
}

function groupCard(group, changed) {
  const { name, devices, on, unsure, own, schedule, today, now } = group;
  const about = [
    t("groups.on", { n: on }),
    unsure > 0 && t("groups.unsure", { n: unsure }),
    own > 0 && t("groups.own", { n: own }),
  ].filter(Boolean);
  return h(
    "section.card.stack",
    { key: `group ${name}` },
    h(
      "div.card-head",
      {},
      h(
        "div.grow",
        {},
        h("h2", {}, name),
        h(
          "small",
          {},
          h("a", { href: link("", { group: name }) }, t("count.devices", { n: devices })),
          about.map((text) => ` · ${text}`),
        ),
      ),
      isAdmin() &&
        h("a.button", { href: link("schedule", { group: name }) }, icon("edit"), t(schedule ? "edit" : "schedule.set")),
    ),
    h(
      "div.stack.grow",
      {},
      standingTexts(group).map((text) => h("p.notice.warn.standing", {}, text)),
      schedule?.enabled && h("div", {}, scale(), bar(today, now), holidayTag(today.entry)),
      hours(schedule),
    ),
    devices > 0 && mayOperate(name) && h("div.switches", { key: "switches" }, groupButtons(group, changed)),
  );
}

function askNewGroup() {
  const save = ({ group }) => (location.hash = link("schedule", { group: checkName(group, "group") }));
  ask(
    { title: t("groups.add"), submit: t("schedule.set"), save },
    field(t("field.name"), input("group"), t("groups.hint")),
  );
}

export async function groupsScreen(query) {
  const list = h("div.stack");
  const refresh = latest(() => get("groups", query), draw);
  const { searchBox, pager } = listControls("groups", query, refresh);

  function draw(data) {
    const cards = data.groups.map((group) => groupCard(group, () => attempt(refresh)));
    patch(
      list,
      cards.length > 0 ? h("div.cards", { key: "cards" }, cards) : empty("groups", t("groups.empty"), t("groups.hint")),
      pager(data),
    );
  }

  await refresh();
  const title = t("tab.groups");
  const toolbar = h(
    "div.toolbar",
    {},
    searchBox(t("groups.search")),
    isAdmin() && button("add", "add", t("groups.add"), askNewGroup, { class: "primary" }),
  );
  return { title, refresh, element: h("div.stack", {}, h("h1.unseen", {}, title), toolbar, list) };
}
