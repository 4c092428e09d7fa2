// Editing the schedule of a device or a group, beside a preview of the week that it gives.

import { get, link, preview, send } from "./api.js";
import { week } from "./bars.js";
import { ask, chip, clearErrors, errorPlace, field, input, onSubmit, select, showError } from "./forms.js";
import { backTo, button, card, heading, toast } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { WEEKDAYS } from "./time.js";
import { usualWindow, windowsEditor } from "./windows.js";

/** The chosen calendars keep their rank, and one newly chosen comes last. */
function calendarsEditor(stored, usual, known) {
  let ranked = stored ?? usual;
  const inherit = input("inherit", null, { type: "checkbox", checked: !stored });
  const onchange = ({ target }) => {
    ranked = ranked.filter((name) => name !== target.value).concat(target.checked ? [target.value] : []);
  };
  const names = [...new Set([...ranked, ...known])];
  const chips = h(
    "div.actions",
    { hidden: !stored },
    names.map((value) => chip(value, { type: "checkbox", value, checked: ranked.includes(value), onchange })),
  );
  inherit.onchange = () => (chips.hidden = inherit.checked);
  const element = h(
    "fieldset",
    { "data-field": "calendars", hidden: names.length === 0 && !stored },
    h("legend", {}, t("field.calendars")),
    h("label.check", {}, inherit, t("schedule.usualCalendars", { names: usual.join(t("list.comma")) || t("none") })),
    chips,
    errorPlace(),
  );
  return { element, read: () => (inherit.checked ? undefined : ranked) };
}

function settingsEditor({ request, usual_calendars }, known) {
  const enabled = input("enabled", null, { type: "checkbox", checked: request.enabled });
  const calendars = calendarsEditor(request.calendars, usual_calendars, known);
  const workday = select(
    "workday_as",
    request.workday_as ?? "mon",
    WEEKDAYS.map((day) => [day, t(`day.${day}`)]),
  );
  const apply = select(
    "apply",
    request.apply,
    ["now", "next_edge"].map((value) => [value, t(`schedule.${value}`)]),
  );
  const zone = input("timezone", request.timezone, { placeholder: site.timezone, list: "zones" });
  const element = h(
    "div.card.stack",
    {},
    h("label.check", {}, enabled, h("span", {}, t("schedule.enabled"), h("small", {}, t("schedule.enabledHint")))),
    calendars.element,
    h(
      "details",
      {},
      h("summary", {}, t("schedule.more")),
      h(
        "div.stack",
        {},
        field(t("field.workday_as"), workday),
        field(t("field.apply"), apply),
        field(t("field.timezone"), zone, t("schedule.zoneHint")),
      ),
      h(
        "datalist",
        { id: "zones" },
        Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })),
      ),
    ),
  );
  const read = () => ({
    enabled: enabled.checked,
    calendars: calendars.read(),
    workday_as: workday.value,
    apply: apply.value,
    timezone: zone.value.trim() || undefined,
  });
  return { element, read };
}

export async function scheduleScreen({ device, group }) {
  const target = group ? { group } : { device };
  const [draft, choices] = await Promise.all([get("schedule", target), get("choices")]);
  if (!draft) return null;
  const { request, stored, fallback } = draft;
  const back = group ? backTo("groups") : link("device", { device });
  const name = group ?? (draft.name || device);
  let unsaved = false;
  let edits = 0;

  const windows = windowsEditor(stored || fallback ? request.windows : [usualWindow], edited);
  const settings = settingsEditor(draft, choices.calendars);
  const read = () => ({ ...request, windows: windows.read(), ...settings.read() });
  const drawing = h("div.preview");

  async function draw() {
    const edit = edits;
    try {
      const shown = await preview(read());
      if (edit !== edits) return;
      clearErrors(form);
      patch(drawing, week(shown.week, shown.now));
      drawing.classList.remove("outdated");
    } catch (error) {
      if (edit !== edits) return;
      showError(form, error);
      drawing.classList.add("outdated");
    }
  }

  function edited() {
    unsaved = true;
    const edit = ++edits;
    setTimeout(() => edit === edits && draw(), 250);
  }

  function leave(message) {
    unsaved = false;
    toast(message);
    location.hash = back;
  }

  const dropText = fallback ? t("schedule.follow", { group: fallback }) : t("schedule.delete");
  async function drop() {
    await send("delete", group ? target : { device, only: "schedule" });
    leave(t("saved"));
  }
  const askDrop = () =>
    ask(
      { title: dropText, submit: t("schedule.delete"), danger: true, save: drop },
      h("p", {}, t(fallback ? "schedule.followText" : "schedule.deleteText")),
    );

  const form = h(
    "form.stack",
    { oninput: edited },
    heading({ title: name, subtitle: t(group ? "schedule.ofGroup" : "schedule.ofDevice"), back }),
    fallback &&
      !stored &&
      h(
        "p.notice",
        {},
        t("schedule.copy", { group: fallback }),
        " ",
        h("a", { href: link("schedule", { group: fallback }) }, t("schedule.editGroup")),
      ),
    h(
      "div.columns",
      {},
      h("div.stack", {}, windows.element, settings.element),
      h(
        "div.stack.beside",
        {},
        card("preview", t("schedule.preview"), h("small", {}, t("schedule.previewHint")), drawing),
        stored && button("drop", null, dropText, askDrop, { class: "quiet" }),
      ),
    ),
    h(
      "div.savebar",
      {},
      errorPlace(),
      h("a.button", { href: back }, t("cancel")),
      h("button.primary", { type: "submit" }, t("save")),
    ),
  );
  onSubmit(form, async () => {
    await send("schedule", read());
    leave(t("schedule.saved"));
  });
  await draw();
  return { title: name, element: form, unsaved: () => unsaved };
}
