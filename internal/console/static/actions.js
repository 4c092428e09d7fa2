// Switching by hand. done is called once a change is stored.

import { ask, field, input } from "./forms.js";
import { announce, bullets } from "./outcome.js";
import { button } from "./parts.js";
import { periodEditor, standingTexts } from "./period.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { deviceSender, groupSender, rulesOf, ruleTexts } from "./targets.js";

const ending = (lines) => lines.length > 0 && h("div.notice", {}, h("b", {}, t("action.ends")), bullets(lines));

function askOverride({ target, name, sender, ends }, state, done) {
  const send = sender();
  const ended = h("div.contents", {}, ending(ends(state)));
  let submit;
  const period = periodEditor(target, state, (booked) => {
    ended.hidden = booked; // a booking ends nothing until it starts
    if (submit) submit.textContent = t(booked ? "switch.book" : `action.${state}.submit`);
  });
  async function save() {
    announce(t("saved"), await send("override", { ...target, state, ...(await period.read()) }));
    done();
  }
  submit = ask(
    { title: t(`action.${state}.title`, { name }), submit: t(`action.${state}.submit`), save },
    period.element,
    ended,
    h("p.hint", {}, t("action.after")),
  ).querySelector("[type=submit]");
}

function askAuto({ target, name, sender, ends }, done) {
  const send = sender();
  async function save() {
    const reply = await send("override", { ...target, state: "auto" });
    announce(t(target.group ? "action.resumedGroup" : "action.resumed"), reply, "outcome.skippedAuto");
    done();
  }
  ask(
    { title: t("action.auto.title", { name }), submit: t("action.auto"), save },
    h("p", {}, t(target.group ? "action.auto.groupText" : "action.auto.text")),
    ending(ends("auto")),
  );
}

function overrideButtons(subject, done, { canStart = true, canEnd = true } = {}) {
  return [
    canStart && button("on", "on", t("action.on"), () => askOverride(subject, "on", done)),
    canStart && button("off", "off", t("action.off"), () => askOverride(subject, "off", done)),
    button("auto", "again", t("action.auto"), () => askAuto(subject, done), { disabled: !canEnd }),
  ];
}

export const groupButtons = (group, done) =>
  overrideButtons(
    {
      target: { group: group.name },
      name: group.name,
      sender: () => groupSender(group),
      ends: (state) => (state === "auto" ? standingTexts(group) : []),
    },
    done,
  );

/** Unlocking is asked about too, since someone may have their hands in the machine. */
function lockButton(shown, name, locked, done, attributes) {
  const action = locked ? "lock" : "unlock";
  const lockBasis = (device) => [device.why.status.profile, device.topic, rulesOf(device, "lock")];
  function open() {
    const send = deviceSender(shown, locked ? lockBasis : undefined);
    async function save({ note }) {
      const reply = await send("lock", { device: shown.why.status.device, locked, note });
      // A lock is never announced: the device's card says whether it has gone off.
      if (!locked || reply.warnings) announce(t(locked ? "saved" : "action.unlock.done"), reply);
      done();
    }
    ask(
      { title: t(`action.${action}.title`, { name }), submit: t(`action.${action}`), save },
      h("p", {}, t(`action.${action}.text`)),
      locked
        ? field(t("action.note"), input("note", "", { maxlength: 200, placeholder: t("action.noteExample") }))
        : ending(ruleTexts(shown, rulesOf(shown, "lock", "fault"))),
    );
  }
  return button(action, action, t(`action.${action}`), open, attributes);
}

export function deviceButtons(shown, name, done) {
  const [locked, faulted] = ["lock", "fault"].map((reason) => rulesOf(shown, reason).length > 0);
  const inForce = rulesOf(shown, "override", "button");
  const ended = {
    on: inForce,
    off: inForce.filter(({ reason, state }) => reason === "override" || state === "on"),
    auto: [...inForce, ...shown.why.bookings],
  };
  const subject = {
    target: { device: shown.why.status.device },
    name,
    sender: () => deviceSender(shown),
    ends: (state) => ruleTexts(shown, ended[state]),
  };
  return [
    overrideButtons(subject, done, { canStart: !locked && !faulted, canEnd: ended.auto.length > 0 }),
    lockButton(shown, name, !locked, done, { key: "lock", class: locked && "primary" }),
    faulted && !locked && lockButton(shown, name, false, done, { class: "primary" }),
  ];
}
