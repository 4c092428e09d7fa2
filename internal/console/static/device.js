// One device: why it is as it is, its week, and its past.

import { isAdmin, mayOperate } from "./access.js";
import { deviceButtons } from "./actions.js";
import { get, latest, link, Refusal } from "./api.js";
import { week } from "./bars.js";
import { askDelete, editDetails } from "./details.js";
import { icon } from "./icons.js";
import { attempt, backTo, button, card, empty, heading, iconButton } from "./parts.js";
import { historyList, usageCharts } from "./past.js";
import { h, patch } from "./shared/dom.js";
import { number, t } from "./shared/words.js";
import { ownAlerts, site } from "./site.js";
import { headline, isKeptOff, mayBeLive, reported, stateIcon } from "./state.js";
import { detailsOf } from "./targets.js";
import { offsetUnlike } from "./time.js";

const facts = (pairs) =>
  h(
    "dl.facts",
    { key: "facts" },
    pairs.map(([label, text]) => [h("dt", {}, label), h("dd", {}, text)]),
  );

/** Warns whoever is about to open the device. */
function liveNotice({ status, power_check: check }) {
  const notice = (tone, role, key) => h(`p.notice.${tone}`, { key: "live", role }, t(key));
  if (check === "flows") return notice("bad", "alert", "power.flows");
  if (!isKeptOff(status)) return false;
  if (mayBeLive(status)) return notice("bad", "alert", "state.live");
  return (check === "awaited" || check === "unread") && notice("warn", "status", `power.${check}`);
}

function stateCard(shown, name, changed) {
  const { why, said } = shown;
  const { status } = why;
  const offset = offsetUnlike(why.at, site.now);
  return h(
    "section.card.stack",
    { key: "state", id: "state" },
    h(
      "div.hero",
      {},
      stateIcon(status),
      h(
        "div.grow",
        { "aria-live": "polite" },
        h("h2", {}, headline(status), h("small", {}, t(`reason.${status.reason}`))),
        reported(status, why.broker_down),
      ),
      status.power_w !== null && h("p.power", {}, h("b", {}, number(status.power_w)), " W"),
    ),
    liveNotice(why),
    mayOperate(status.group) && h("div.switches", { key: "switches" }, deviceButtons(shown, name, changed)),
    facts(offset ? [...said.lines, [t("field.timezone"), offset]] : said.lines),
  );
}

function weekCard({ why, schedule, week: days }, ahead, turn) {
  const edit = isAdmin() && h(
    "a.button",
    { id: "edit-schedule", href: link("schedule", { device: why.status.device }) },
    icon("edit"),
    t(schedule ? "edit" : "schedule.set"),
  );
  if (!schedule) return card("week", t("schedule.title"), edit, h("p.muted", {}, t("why.noSchedule")));
  const about = [
    why.schedule.group ? t("why.groups", why.schedule) : t("why.own"),
    !schedule.enabled && t("schedule.disabled"),
    schedule.timezone !== site.timezone && schedule.timezone,
  ];
  return card(
    "week",
    t("schedule.title"),
    edit,
    h(
      "div.card-head",
      {},
      h("p.muted.grow", {}, about.filter(Boolean).join(" · ")),
      iconButton("earlier", "back", t("week.earlier"), () => turn(-1), { disabled: ahead === 0 }),
      iconButton("later", "forward", t("week.later"), () => turn(1)),
    ),
    week(days, why.at),
  );
}

function detailsCard(data, name, changed) {
  const { device, group, circuit, profile, topic, channel, watts, warmup } = detailsOf(data);
  const shown = {
    device,
    group: group && h("a", { href: link("", { group }) }, group),
    circuit,
    profile,
    topic,
    channel,
    watts: watts && `${number(watts)} W`,
    warmup,
  };
  return card(
    "details",
    t("details.title"),
    isAdmin() && [
      iconButton("delete", "remove", t("delete"), () => askDelete(data, name)),
      button("details", "edit", t("edit"), () => attempt(() => editDetails(data, changed))),
    ],
    facts(
      Object.entries(shown)
        .filter(([, value]) => value)
        .map(([key, value]) => [t(`field.${key}`), value]),
    ),
  );
}

export async function deviceScreen({ device }) {
  const element = h("div.stack");
  const past = {};
  let data;
  let ahead = 0;
  let entries = 40;
  // Reading the past writes to the gateway's flash. So it is read on opening and
  // on request, and follows the status only just after a change made here.
  let followUntil = performance.now() + 5000;
  const gist = (shown) => ["wanted", "reason", "confirmed"].map((key) => shown?.why.status[key]).join();

  const refresh = latest(
    () => get("device", { device, week: ahead }),
    (fresh) => {
      if (data && gist(fresh) !== gist(data) && performance.now() < followUntil) read("history");
      data = fresh;
      if (data) draw();
      else patch(element, empty("search", t("missing.title"), t("missing.text")));
    },
  );

  async function read(part) {
    past[part] = await get(part, { device, limit: part === "history" && entries }, 30).catch((error) => error);
    if (data) draw();
  }

  function readEarlier() {
    entries += 100;
    read("history");
  }

  function changed() {
    followUntil = performance.now() + 15000;
    attempt(refresh);
    read("history");
  }

  function turn(weeks) {
    ahead += weeks;
    attempt(refresh);
  }

  function pastCard(part, show) {
    const got = past[part];
    return card(
      part,
      t(`${part}.title`),
      iconButton("reload", "again", t("reload"), () => read(part)),
      Array.isArray(got) ? show(got) : h("p.muted", {}, got instanceof Refusal ? got.message : t("loading")),
    );
  }

  function draw() {
    const { status } = data.why;
    const name = status.name ?? device;
    const subtitle = [status.name && device, status.group].filter(Boolean).join(" · ");
    patch(
      element,
      heading({ title: name, subtitle, back: backTo("") }),
      ownAlerts(data.alerts),
      h(
        "div.columns",
        { key: "columns" },
        h("div.stack", {}, stateCard(data, name, changed), weekCard(data, ahead, turn)),
        h(
          "div.stack",
          {},
          pastCard("usage", usageCharts),
          pastCard("history", (got) => historyList(got, got.length >= entries && readEarlier)),
          detailsCard(data, name, changed),
        ),
      ),
    );
  }

  await refresh();
  if (!data) return null;
  read("usage").then(() => read("history"));
  return { title: data.why.status.name ?? device, element, refresh };
}
