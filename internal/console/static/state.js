// A device's status, as words with icons, so that nothing rests on colour.

import { icon } from "./icons.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { offsetUnlike, when } from "./time.js";

export const isKeptOff = (status) => status.reason === "lock" || status.reason === "fault";

export function stateIcon(status) {
  const look = { lock: "lock", fault: "warning" }[status.reason] ?? status.wanted ?? "none";
  // The lamp is lit only by the device's own word.
  return h("span.lamp", { class: look === "on" && !status.confirmed ? "lamp-unlit" : `lamp-${look}` }, icon(look));
}

export const wantedText = (status) => t(`state.${status.wanted ?? "none"}`);

export function reported(status) {
  const shown = (tone, picture, text) => h("span.reported", { class: tone }, icon(picture), text);
  if (status.online === false) return shown("bad", "offline", t("reported.offline"));
  if (status.confirmed) return shown("good", "check", t("reported.confirmed"));
  const text = t(`reported.${status.reported ?? "nothing"}`);
  return status.wanted ? shown("waiting", "clock", text) : shown("muted", "none", text);
}

export function nextText(status, now) {
  const at = (instant) => `${when(instant, now)} ${offsetUnlike(now, site.now)}`.trim();
  if (status.starts) return t("next.starts", { time: at(status.starts) });
  if (!status.next) return t("next.none");
  // What a person started ends at whichever second they happened to ask.
  const instant = status.reason === "schedule" ? status.next.at : status.next.at.slice(0, 16);
  return t(`next.${status.next.state}`, { time: at(instant) });
}
