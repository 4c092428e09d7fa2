// Editing the schedule of a device or a group, beside a preview of the week that it gives.

import { get, link, preview, Refusal } from "./api.js";
import { week } from "./bars.js";
import { cautionsOf } from "./cautions.js";
import { dateInput } from "./dating.js";
import { affected } from "./deleting.js";
import { ofDeleting } from "./effects.js";
import { ask, clearErrors, errorPlace, field, input, onSubmit, select, showError, suggestions } from "./forms.js";
import { announce, bullets } from "./outcome.js";
import { backTo, button, card, heading, iconButton } from "./parts.js";
import { calendarsEditor } from "./ranking.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { scheduleSender } from "./targets.js";
import { addDays, WEEKDAYS } from "./time.js";
import { usualWindow, windowsEditor } from "./windows.js";

function settingsEditor({ request, usual_calendars }, known, changed) {
  const enabled = input("enabled", null, { type: "checkbox", checked: request.enabled });
  const ready = input("ready", null, { type: "checkbox", checked: request.ready });
  const calendars = calendarsEditor(request.calendars, usual_calendars, known, changed);
  const workday = select("workday_as", request.workday_as ?? "mon", WEEKDAYS, (day) => t(`day.${day}`));
  const apply = select("apply", request.apply, ["now", "next_edge"], (value) => t(`schedule.${value}`));
  const zone = input("timezone", request.timezone, { placeholder: site.timezone, list: "zones" });
  const element = h(
    "div.card.stack",
    {},
    h("label.check", {}, enabled, h("span", {}, t("schedule.enabled"), h("small", {}, t("schedule.enabledHint")))),
    h("label.check", {}, ready, h("span", {}, t("field.ready"), h("small", {}, t("schedule.readyHint")))),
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
      suggestions("zones", Intl.supportedValuesOf("timeZone")),
    ),
  );
  const read = () => ({
    enabled: enabled.checked,
    ready: ready.checked,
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
  const send = scheduleSender(target, draft);
  let cautions = [];
  let unsaved = false;
  let edits = 0;

  const windows = windowsEditor(stored || fallback ? request.windows : [usualWindow], edited);
  const settings = settingsEditor(draft, choices.calendars, edited);
  const read = () => ({ ...request, windows: windows.read(), ...settings.read() });
  const drawing = h("div.preview");
  const warned = h("div.notice.warn.cautions", { hidden: true, role: "status" });
  const showCautions = () => warned.scrollIntoView({ block: "center" });
  const caution = button("cautions", null, t("schedule.cautions"), showCautions, { class: "caution", hidden: true });

  const effects = h("div.notice.effects", { hidden: true });
  const first = dateInput("week");
  let [today, from] = [site.now.slice(0, 10), ""];
  function turn(to) {
    from = to;
    edits++;
    draw();
  }
  // Turning the week edits nothing.
  first.oninput = (event) => {
    event.stopPropagation();
    if (first.value >= "1970") turn(first.value);
  };
  const turnBy = (days) => () => {
    first.value = addDays(from || today, days);
    turn(first.value);
  };
  const turner = h(
    "div.turner",
    {},
    field(t("week.from"), first),
    iconButton("earlier", "back", t("week.earlier"), turnBy(-7)),
    iconButton("later", "forward", t("week.later"), turnBy(7)),
  );

  function show(shown) {
    today = shown.now.slice(0, 10);
    if (!from && document.activeElement !== first) first.value = today;
    effects.hidden = shown.effects.length === 0;
    patch(effects, h("b", {}, t("schedule.onSaving")), bullets(shown.effects));
    cautions = cautionsOf(shown);
    warned.hidden = caution.hidden = cautions.length === 0;
    patch(warned, bullets(cautions));
    patch(drawing, week(shown.week, shown.now));
    drawing.classList.remove("outdated");
  }

  async function draw() {
    const edit = edits;
    try {
      const shown = await preview(read(), from);
      if (edit !== edits) return;
      clearErrors(form);
      show(shown);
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

  function leave(message, reply) {
    unsaved = false;
    announce(message, reply);
    if (form.isConnected) location.hash = back;
  }

  /** Warnings that were not on the page when Save was pressed are shown first. */
  async function save() {
    const [payload, seen] = [read(), cautions];
    edits++; // a preview that is under way would wipe a refusal
    show(await preview(payload, from));
    if (cautions.some((line) => !seen.includes(line))) {
      showCautions();
      throw new Refusal(t("schedule.readCautions"));
    }
    leave(t("schedule.saved"), await send("schedule", payload));
  }

  const dropText = fallback ? t("schedule.follow", { group: fallback }) : t("schedule.delete");
  const dropped = group ? target : { device, only: "schedule" };
  async function drop() {
    leave(t("saved"), await send("delete", dropped));
  }
  const askDrop = () =>
    ask(
      { title: dropText, submit: t("schedule.delete"), danger: true, save: drop },
      ofDeleting(draft).map((line) => h("p", {}, line)),
      affected(dropped),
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
        card("preview", t("schedule.preview"), null, warned, effects, turner, drawing),
        stored && button("drop", null, dropText, askDrop, { class: "quiet" }),
      ),
    ),
    h(
      "div.savebar",
      {},
      errorPlace(),
      caution,
      h("a.button", { href: back }, t("cancel")),
      h("button.primary", { type: "submit" }, t("save")),
    ),
  );
  onSubmit(form, () => {
    // What was typed meanwhile would look saved.
    const fields = form.querySelector(".columns");
    fields.inert = true;
    return save().finally(() => (fields.inert = false));
  });
  await draw();
  return { title: name, element: form, unsaved: () => unsaved };
}
