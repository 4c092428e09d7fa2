// A schedule's windows, edited like a phone's alarms.

import { Refusal } from "./api.js";
import { datingEditor } from "./dating.js";
import { chip, errorPlace, field, input } from "./forms.js";
import { button, iconButton } from "./parts.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { DAY, lengthText, parseDays, secondsOf, WEEKDAYS } from "./time.js";

const MAX_WINDOWS = 64;

export const usualWindow = { days: "mon-fri", on: "07:00", off: "18:00" };

/** A time input cannot hold 24:00, so an off at midnight stands for it. */
function timeInput(name, clock) {
  return input(name, clock === "24:00" ? "00:00" : clock, { type: "time", step: clock.length > 5 ? 1 : 60 });
}

function alarm(window, changed, remove) {
  const [on, off] = [timeInput("on", window.on), timeInput("off", window.off)];
  const chosen = parseDays(window.days ?? usualWindow.days);
  const toggle = (day) =>
    chip(t(`toggle.${day}`), {
      type: "checkbox",
      value: day,
      checked: chosen.includes(day),
      "aria-label": t(`day.${day}`),
    });
  const fields = {
    on: field(t("schedule.on"), on),
    off: field(t("schedule.off"), off),
    days: h(
      "fieldset",
      {},
      h("legend.unseen", {}, t("field.days")),
      h("div.toggles", {}, WEEKDAYS.map(toggle)),
      errorPlace(),
    ),
  };
  const dating = datingEditor(window, fields.days, changed);
  const length = h("p.muted.grow");
  const end = () => (secondsOf(off.value) === 0 ? "24:00" : off.value);

  function measure() {
    const seconds = secondsOf(end()) - secondsOf(on.value);
    const known = on.value && off.value && seconds !== 0;
    length.textContent = known
      ? t(seconds < 0 ? "schedule.overnight" : "schedule.length", {
          length: lengthText(seconds < 0 ? seconds + DAY : seconds),
        })
      : "";
  }

  function read(index) {
    const path = (key) => `windows[${index}].${key}`;
    for (const [key, place] of Object.entries(fields)) place.dataset.field = path(key);
    const days = [...fields.days.querySelectorAll(":checked")].map((box) => box.value);
    if (!on.value) throw new Refusal(t("error.time"), path("on"));
    if (!off.value) throw new Refusal(t("error.time"), path("off"));
    if (secondsOf(on.value) === secondsOf(end())) throw new Refusal(t("error.sameTimes"), path("off"));
    const dated = dating.read(path);
    if (dated.dates) return { ...dated, on: on.value, off: end() };
    if (days.length === 0) throw new Refusal(t("error.noDays"), path("days"));
    return { ...dated, days, on: on.value, off: end() };
  }

  measure();
  const element = h(
    "div.card.stack.alarm",
    { oninput: measure },
    h("div.pair", {}, fields.on, fields.off),
    dating.element,
    h("div.card-head", {}, length, iconButton("remove", "remove", t("schedule.remove"), remove)),
  );
  return { element, read };
}

/** read() gives the windows or throws a Refusal. changed is called when one is added or removed. */
export function windowsEditor(windows, changed) {
  const alarms = new Set();
  const list = h("div.contents");
  const none = h("p.notice", {}, t("schedule.noWindows"));
  const more = button(
    "add",
    "add",
    t("schedule.add"),
    () => {
      add(usualWindow).element.querySelector("input").focus();
      changed();
    },
    { class: "dashed" },
  );

  function count() {
    none.hidden = alarms.size > 0;
    more.disabled = alarms.size >= MAX_WINDOWS;
  }

  function add(window) {
    const added = alarm(window, changed, () => {
      alarms.delete(added);
      added.element.remove();
      count();
      more.focus();
      changed();
    });
    alarms.add(added);
    list.append(added.element);
    count();
    return added;
  }

  windows.forEach(add);
  count();
  return {
    element: h("div.stack", {}, list, none, more),
    read: () => [...alarms].map(({ read }, index) => read(index)),
  };
}
