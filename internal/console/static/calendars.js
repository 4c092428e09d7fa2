// Calendars of holidays and make-up workdays. Each change is stored as it is made.

import { get, latest, link, Refusal, send, upload } from "./api.js";
import { holidayTag } from "./bars.js";
import { ask, checkName, field, input, select } from "./forms.js";
import { icon } from "./icons.js";
import { attempt, button, empty, heading, iconButton, toast } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { asText, daysBetween, fullDateText, monthText, WEEKDAYS } from "./time.js";

const today = () => site.now.slice(0, 10);

function askNew() {
  async function save({ name }) {
    if (await get("calendar", { name: checkName(name, "name") })) throw new Refusal(t("error.taken"), "name");
    await send("calendar", { name, days: [] });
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
    heading({ title }, button("add", "add", t("calendars.add"), askNew, { class: "primary" })),
    all.length > 0
      ? [h("div.card.items", {}, all.map(calendarRow)), h("p.hint", {}, t("calendars.about"))]
      : empty("calendars", t("calendars.empty"), t("calendars.about")),
  );
  return { title, element };
}

/** Replaces old, if given, with entry, if given, in the calendar as it is now stored. */
async function change(name, old, entry) {
  const days = (await get("calendar", { name }))?.days ?? [];
  const index = old ? days.findLastIndex((day) => JSON.stringify(day) === JSON.stringify(old)) : days.length;
  if (index < 0) throw new Refusal(t("calendars.changed"));
  days.splice(index, 1, ...(entry ? [entry] : []));
  try {
    await send("calendar", { name, days });
  } catch (error) {
    error.field = error.field?.replace(`days[${index}].`, "");
    throw error;
  }
  toast(t("saved"));
}

function askEntry(name, old, done) {
  async function save({ from, to, as, label }) {
    if (!from) throw new Refusal(t("error.required"), "from");
    if (to && to < from) throw new Refusal(t("error.backwards"), "to");
    await change(name, old, { from, to: to || from, as, label });
    done();
  }
  ask(
    { title: t(old ? "calendars.editDates" : "calendars.addDates"), submit: t("save"), save },
    field(t("field.name"), input("label", old?.label, { maxlength: 200, placeholder: t("calendars.example") })),
    h(
      "div.pair",
      {},
      field(t("calendars.from"), input("from", old?.from ?? today(), { type: "date" })),
      field(t("calendars.to"), input("to", old && old.to !== old.from ? old.to : "", { type: "date" })),
    ),
    field(
      t("calendars.as"),
      select(
        "as",
        old?.as ?? "off",
        ["off", "workday", ...WEEKDAYS].map((as) => [as, asText(as)]),
      ),
    ),
  );
}

function askImport(name, done) {
  async function save({ file }) {
    if (!file.name) throw new Refusal(t("error.required"), "file");
    if (file.size > 4 << 20) throw new Refusal(t("error.fileSize", { n: 4 }), "file");
    const { days_off, workdays, swapped, notes = [] } = await upload("calendar", { name }, file);
    if (days_off + workdays + swapped === 0) throw new Refusal([t("calendars.noDates"), ...notes].join(" "), "file");
    done([t("calendars.imported", { off: days_off, other: workdays + swapped }), ...notes]);
  }
  ask(
    { title: t("calendars.import"), submit: t("calendars.import"), save },
    field(t("calendars.file"), input("file", null, { type: "file", accept: ".ics,.json" }), t("calendars.fileHint")),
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

  async function deleteCalendar() {
    await send("delete", { calendar: name });
    toast(t("deleted"));
    location.hash = link("calendars");
  }

  function entryRow(entry) {
    const { from, to, label, as } = entry;
    const dates = from === to ? fullDateText(from) : `${fullDateText(from)} – ${fullDateText(to)}`;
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
      iconButton("edit", "edit", `${t("edit")} ${dates}`, () => askEntry(name, entry, reload)),
      iconButton("remove", "remove", `${t("delete")} ${dates}`, () =>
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
        iconButton("delete", "remove", t("delete"), () =>
          confirmDelete(name, t("calendars.deleteText"), deleteCalendar),
        ),
      ),
      h(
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
