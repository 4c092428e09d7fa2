// @ts-check
// What becomes of devices that lose a schedule or change group, in words, before it is done.

import { t } from "./shared/words.js";
import { listText } from "./targets.js";

/**
 * @param {import("./targets.js").Draft} draft of the schedule that would be deleted
 * @returns {string[]}
 */
export function ofDeleting({ request, fallback, members }) {
  if (!members) return [t(fallback ? "schedule.followText" : "schedule.deleteText")];
  const following = members.devices - members.own;
  return [
    members.devices === 0 && t("effect.noMembers"),
    following > 0 && t("effect.followers", { n: following }),
    members.own > 0 && t("effect.own", { n: members.own }),
    members.own > 0 && request.calendars?.length && t("effect.ownCalendars", { names: listText(request.calendars) }),
  ].filter((line) => typeof line === "string");
}

/**
 * @param {import("./targets.js").Device} device
 * @param {string} group where it would go; empty for none
 * @returns {string} empty if it stays where it is
 */
export function ofMoving({ why, schedule, own_hours, own_calendars }, group) {
  if (group === (why.status.group ?? "")) return "";
  if (!own_hours) return t(group ? "effect.joins" : "effect.leaves", { group });
  const names = listText(schedule?.calendars ?? []);
  return t(group && !own_calendars ? "effect.joinsOwn" : "effect.keeps", { group, names });
}
