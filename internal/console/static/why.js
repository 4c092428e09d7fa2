// Puts the gateway's explanation of a device into words.

import { has, t } from "./shared/words.js";
import { nextText } from "./state.js";
import { asText, shortDateText, when, windowText } from "./time.js";

const whose = ({ group }) => (group ? t("why.groups", { group }) : t("why.own"));
const sentences = (parts) => parts.filter(Boolean).join(t("list.sentence"));

export const sourceText = (source) => (has(`source.${source}`) ? t(`source.${source}`) : source);

function idle({ schedule, at }) {
  if (!schedule) return t("why.noSchedule");
  if (!schedule.enabled) return t("why.disabled", { whose: whose(schedule) });
  return t("why.waits", { whose: whose(schedule), time: when(schedule.waits_until ?? at, at) });
}

function bySchedule({ schedule }) {
  const { window, windows, entry, calendar, date } = schedule;
  const times = windows.map(({ on, off }) => `${on}–${off}`);
  const values = { whose: whose(schedule), window: window && windowText(window), times: times.join(t("list.comma")) };
  const outside = times.length === 0 ? "why.noWindow" : times.length > 3 ? "why.between" : "why.outside";
  return sentences([
    t(window ? "why.inside" : outside, values),
    entry &&
      t("why.calendar", {
        calendar,
        date: shortDateText(date),
        as: [asText(entry.as), entry.label].filter(Boolean).join(" · "),
      }),
  ]);
}

export function ruleText(rule, why) {
  const values = {
    state: rule.state && t(`word.${rule.state}`),
    since: rule.since && when(rule.since.slice(0, 16), why.at),
    until: rule.until && when(rule.until.slice(0, 16), why.at),
  };
  switch (rule.reason) {
    case "lock":
    case "fault":
      return sentences([t(`why.${rule.reason}`, values), rule.note && t("why.note", rule)]);
    case "button":
      return t(rule.until ? "why.button" : "why.buttonOpen", values);
    case "override":
      return sentences([
        t(why.bookings.includes(rule) ? "why.booking" : "why.override", values),
        rule.source && t("why.source", { source: sourceText(rule.source) }),
      ]);
    case "clock":
      return t("why.clock");
    case "schedule":
      return bySchedule(why);
    case "release":
      return sentences([t("why.release"), idle(why)]);
    default:
      return idle(why);
  }
}

function heardText(why) {
  const { status, heard, unanswered, retry, at } = why;
  const said = !heard
    ? "why.unheard"
    : !status.reported
      ? "why.heard"
      : status.confirmed
        ? "why.confirmed"
        : "why.said";
  return sentences([
    why.broker_down ? t("why.brokerDown") : status.online === false && t("why.offline"),
    t(said, { state: status.reported && t(`word.${status.reported}`), time: heard && when(heard, at) }),
    unanswered > 0 && t("why.unanswered", { n: unanswered }),
    retry && t("why.retry", { time: when(retry, at) }),
  ]);
}

/** Gives [label, text] pairs. */
export function explain(why) {
  return [
    ...why.rules.map((rule, rank) => [t(rank === 0 ? "why.because" : "why.outranks"), ruleText(rule, why)]),
    [t("why.device"), heardText(why)],
    [t("why.next"), nextText(why.status, why.at)],
    ...why.bookings.map((booking) => [t("why.later"), ruleText(booking, why)]),
  ];
}
