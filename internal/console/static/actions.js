// Switching by hand. A target is {device} or {group}; done is called once a change is stored.

import { send } from "./api.js";
import { ask, chip, errorPlace, field, input } from "./forms.js";
import { attempt, button, toast } from "./parts.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { lengthText } from "./time.js";

const minutesOffered = { on: [30, 60, 120, 240, 480, 1440], off: [30, 60, 120, 480, 1440, 4320] };

function askOverride(target, name, state, done) {
  const text = (minutes) => (minutes > 1440 ? t("time.days", { n: minutes / 1440 }) : lengthText(minutes * 60));
  const choice = (minutes) =>
    chip(text(minutes), {
      type: "radio",
      name: "for",
      value: `${minutes}m`,
      checked: minutes === 60,
      autofocus: minutes === 60,
    });
  async function save(values) {
    const { skipped } = await send("override", { ...target, state, for: values.for });
    toast(skipped ? t("action.skipped", { n: skipped }) : t("saved"));
    done();
  }
  ask(
    { title: t(`action.${state}.title`, { name }), submit: t(`action.${state}.submit`), save },
    h(
      "fieldset",
      { "data-field": "for" },
      h("legend", {}, t("action.for")),
      h("div.lengths", {}, minutesOffered[state].map(choice)),
      errorPlace(),
    ),
    h("p.hint", {}, t("action.after")),
  );
}

export function overrideButtons(target, name, done, { canStart = true, canEnd = true } = {}) {
  async function resume() {
    await send("override", { ...target, state: "auto" });
    toast(t("action.resumed"));
    done();
  }
  return [
    button("on", "on", t("action.on"), () => askOverride(target, name, "on", done), { disabled: !canStart }),
    button("off", "off", t("action.off"), () => askOverride(target, name, "off", done), { disabled: !canStart }),
    button("auto", "again", t("action.auto"), () => attempt(resume), { disabled: !canEnd }),
  ];
}

/** Unlocking is asked about too, since someone may have their hands in the machine. */
export function lockButton(device, name, keptOff, done) {
  const action = keptOff ? "unlock" : "lock";
  async function save({ note }) {
    await send("lock", { device, locked: !keptOff, note });
    toast(t(`action.${action}.done`));
    done();
  }
  const open = () =>
    ask(
      { title: t(`action.${action}.title`, { name }), submit: t(`action.${action}`), save },
      h("p", {}, t(`action.${action}.text`)),
      !keptOff && field(t("action.note"), input("note", "", { maxlength: 200, placeholder: t("action.noteExample") })),
    );
  return button(action, action, t(`action.${action}`), open, { key: "lock", class: keptOff && "primary" });
}
