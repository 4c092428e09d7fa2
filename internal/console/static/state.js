// A device's status, as words with icons, so that nothing rests on colour.

import { icon } from "./icons.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { offsetUnlike, when } from "./time.js";

export const isKeptOff = (status) => status.reason === "lock" || status.reason === "fault";

const isConfirmed = (status) => status.confirmed && status.online !== false;

/** It is meant to be off, and may not be. */
export const mayBeLive = (status) => status.wanted === "off" && !isConfirmed(status);
const isStillOn = (status) => mayBeLive(status) && status.reported === "on";

export function stateIcon(status) {
  const look = isStillOn(status)
    ? "warning"
    : ({ lock: "lock", fault: "warning" }[status.reason] ?? status.wanted ?? "none");
  // The lamp is filled only by the device's own word.
  const unlit = status.wanted && look !== "warning" && !isConfirmed(status);
  return h("span.lamp", { class: unlit ? "lamp-unlit" : `lamp-${look}` }, icon(look));
}

/** A plain "On" or "Off" is one that the device has confirmed. */
export function headline(status) {
  if (isStillOn(status)) return h("span.live", {}, t("state.stillOn"));
  if (status.wanted && !isConfirmed(status)) return t(`state.${status.wanted}Unconfirmed`);
  return t(`state.${status.wanted ?? "none"}`);
}

export function reported(status, brokerDown) {
  const shown = (tone, picture, text) => h("span.reported", { class: tone }, icon(picture), text);
  if (brokerDown) return shown("bad", "offline", t("reported.brokerDown"));
  if (status.online === false) return shown("bad", "offline", t("reported.offline"));
  if (status.confirmed) return shown("good", "check", t("reported.confirmed"));
  const text = t(`reported.${status.reported ?? "nothing"}`);
  return status.wanted ? shown("waiting", "clock", text) : shown("muted", "none", text);
}

export function nextText(status, now) {
  const at = (instant) => `${when(instant, now)} ${offsetUnlike(now, site.now)}`.trim();
  if (status.starts) return t("next.starts", { time: at(status.starts) });
  if (status.reason === "budget") return t("next.unpromised");
  if (!status.next) return t("next.none");
  // What a person started ends at whichever second they happened to ask.
  const instant = status.reason === "schedule" ? status.next.at : status.next.at.slice(0, 16);
  return t(`next.${status.next.state}`, { time: at(instant) });
}
