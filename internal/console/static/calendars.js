// Calendars of holidays and make-up workdays. Each change is stored as it is made.

import { isAdmin } from "./access.js";
import { get, latest, link, Refusal, send } from "./api.js";
import { holidayTag } from "./bars.js";
import { askImport } from "./calendar_import.js";
import { ask, checkName, field, input, select } from "./forms.js";
import { icon } from "./icons.js";
import { announce, bullets } from "./outcome.js";
import { attempt, button, card, empty, heading, iconButton, toast } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { asText, daysBetween, fullDateText, monthText, runText, WEEKDAYS } from "./time.js";

const today = () => site.now.slice(0, 10);

function askNew() {
  async function save({ name }) {
    try {
      await send("calendar", { name: checkName(name, "name"), days: [], if_absent: true });
    } catch (error) {
      throw error.code === "conflict" ? new Refusal(t("error.taken"), "name") : error;
    }
    location.hash = link("calendar", { name });
  }
  ask(
    { title: t("calendars.add"), submit: t("calendars.add"), save },
    field(t("field.name"), input("name", "", { placeholder: "school" })),
  );
}

function calendarRow({ name, last, devices }) {
  const ended = !last || last <= today();
  return h(
    "a.item",
    { key: name, href: link("calendar", { name }) },
    h("span.lamp", { class: ended && "lamp-lock" }, icon(ended ? "warning" : "calendars")),
    h(
      "span.grow",
      {},
      h("b", {}, name),
      h(
        "small",
        {},
        ended ? t("calendars.ended") : t("calendars.reaches", { date: fullDateText(last) }),
        " · ",
        t("calendars.followed", { n: devices }),
      ),
    ),
    icon("forward"),
  );
}

export async function calendarsScreen() {
  const title = t("tab.calendars");
  const all = await get("calendars");
  const element = h(
    "div.stack.narrow",
    {},
    heading({ title }, isAdmin() && button("add", "add", t("calendars.add"), askNew, { class: "primary" })),
    all.length > 0
      ? [h("div.card.items", {}, all.map(calendarRow)), h("p.hint", {}, t("calendars.about"))]
      : empty("calendars", t("calendars.empty"), t("calendars.about")),
  );
  return { title, element };
}

/**
 * Replaces old, if given, with entry, if given, in the calendar as it is now stored.
 * If another save comes in between, it starts again from that one.
 */
async function change(name, old, entry, tries = 5) {
  const stored = await get("calendar", { name });
  if (!stored) throw new Refusal(t("calendars.changed"));
  const { days, etag } = stored;
  const index = old ? days.findLastIndex((day) => JSON.stringify(day) === JSON.stringify(old)) : days.length;
  if (index < 0) throw new Refusal(t("calendars.changed"));
  days.splice(index, 1, ...(entry ? [entry] : []));
  try {
    announce(t("saved"), await send("calendar", { name, days, if_match: etag }));
  } catch (error) {
    if (error.field === "if_match" && tries > 1) return change(name, old, entry, tries - 1);
    error.field = error.field?.replace(`days[${index}].`, "");
    throw error;
  }
}

const dateInput = (name, value) => input(name, value, { type: "date", min: "1000-01-01", max: "9999-12-31" });

function askEntry(name, old, done) {
  const first = dateInput("from", old?.from ?? today());
  const last = dateInput("to", old && old.to !== old.from ? old.to : "");
  async function save({ from, to, as, label }) {
    // A date that is half typed has the value of one that is left out.
    const unfinished = [first, last].find(({ validity }) => !validity.valid);
    if (unfinished) throw new Refusal(t("calendars.unfinished"), unfinished.name);
    if (!from) throw new Refusal(t("error.required"), "from");
    if (to && to < from) throw new Refusal(t("error.backwards"), "to");
    await change(name, old, { from, to: to || from, as, label });
    done();
  }
  ask(
    { title: t(old ? "calendars.editDates" : "calendars.addDates"), submit: t("save"), save },
    field(t("field.name"), input("label", old?.label, { maxlength: 200, placeholder: t("calendars.example") })),
    h("div.pair", {}, field(t("calendars.from"), first), field(t("calendars.to"), last)),
    field(t("calendars.as"), select("as", old?.as ?? "off", ["off", "workday", ...WEEKDAYS], asText)),
  );
}

const LISTED_USERS = 20;

/** Links to the schedules that name a calendar. */
function userList({ site: byDefault, groups, devices }) {
  const all = [
    ...groups.map((group) => [t("calendars.group", { name: group }), { group }]),
    ...devices.map((device) => [t("calendars.device", { name: device }), { device }]),
  ];
  const user = ([text, target]) => (isAdmin() ? h("a", { href: link("schedule", target) }, text) : h("span", {}, text));
  if (!byDefault && all.length === 0) return null;
  return h(
    "div.users",
    {},
    byDefault && h("span", {}, t("calendars.byDefault")),
    all.slice(0, LISTED_USERS).map(user),
    all.length > LISTED_USERS && h("span", {}, t("more", { n: all.length - LISTED_USERS })),
  );
}

export async function calendarScreen({ name }) {
  const element = h("div.stack.narrow");
  let calendar;
  let report = [];
  const load = latest(
    () => get("calendar", { name }),
    (fresh) => (calendar = fresh) && draw(),
  );
  const reload = (lines = []) => {
    report = lines;
    attempt(load);
  };
  const confirmDelete = (what, text, save) =>
    ask({ title: t("delete.title", { name: what }), submit: t("delete"), danger: true, save }, h("p", {}, text));

  function askDelete() {
    const { users, etag } = calendar;
    if (userList(users)) {
      document.getElementById("users").scrollIntoView({ block: "nearest" });
      return toast(t("calendars.inUse"), true);
    }
    confirmDelete(name, t("calendars.deleteText"), async () => {
      await send("delete", { calendar: name, if_match: etag }).catch((error) => {
        reload();
        throw error.field === "if_match" ? new Refusal(t("calendars.changed")) : error;
      });
      toast(t("deleted"));
      location.hash = link("calendars");
    });
  }

  function entryRow(entry) {
    const { from, to, label, as } = entry;
    const dates = runText(entry);
    const remove = () => change(name, entry, null).then(() => reload());
    return h(
      "div.item",
      {},
      h("span.leaf", { "aria-hidden": true }, h("small", {}, monthText(from)), h("b", {}, Number(from.slice(8)))),
      h(
        "span.grow",
        {},
        h("b", {}, label, " ", holidayTag({ as })),
        h("small", {}, dates, from !== to && ` · ${t("time.days", { n: daysBetween(from, to) + 1 })}`),
      ),
      isAdmin() && iconButton("edit", "edit", `${t("edit")} ${dates}`, () => askEntry(name, entry, reload)),
      isAdmin() && iconButton("remove", "remove", `${t("delete")} ${dates}`, () =>
        confirmDelete(label ?? dates, t("calendars.removeText"), remove),
      ),
    );
  }

  function draw() {
    const entries = [...calendar.days].sort((a, b) => a.from.localeCompare(b.from));
    const [ahead, past] = [entries.filter(({ to }) => to >= today()), entries.filter(({ to }) => to < today())];
    patch(
      element,
      heading(
        { title: name, subtitle: t("calendars.one"), back: link("calendars") },
        isAdmin() && iconButton("delete", "remove", t("delete"), askDelete),
      ),
      isAdmin() && h(
        "div.actions",
        { key: "actions" },
        button("add", "add", t("calendars.addDates"), () => askEntry(name, null, reload), { class: "primary" }),
        button("import", "upload", t("calendars.import"), () => askImport(name, reload)),
      ),
      report.length > 0 &&
        h(
          "div.notice",
          { key: "report", role: "status" },
          report.map((line) => h("p", {}, line)),
        ),
      calendar.warnings.length > 0 && h("div.notice.warn", { key: "clashes", id: "clashes" }, bullets(calendar.warnings)),
      card(
        "users",
        t("calendars.users"),
        h("small", {}, t("calendars.followed", { n: calendar.followers })),
        userList(calendar.users) ?? h("p.muted", {}, t("calendars.unused")),
      ),
      ahead.length > 0
        ? h("div.card.items", { key: "ahead" }, ahead.map(entryRow))
        : empty("calendars", t("calendars.ended"), t("calendars.fileHint")),
      past.length > 0 &&
        h(
          "details",
          { key: "past" },
          h("summary", {}, t("calendars.past", { n: past.length })),
          h("div.card.items", {}, past.reverse().map(entryRow)),
        ),
    );
  }

  await load();
  return calendar && { title: name, element };
}
