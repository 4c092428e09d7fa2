// @ts-check
// What each kind of change to a device or a group rests on.

import { get } from "./api.js";
import { t } from "./shared/words.js";
import { senderFor } from "./shown.js";
import { windowText } from "./time.js";

/**
 * @typedef {import("./shown.js").Shown} Shown
 * @typedef {{reason: string}} Rule
 *
 * @typedef {object} Schedule
 * @property {{days: string, on: string, off: string}[]} windows
 * @property {boolean} enabled
 * @property {boolean} [ready]
 * @property {string} apply
 * @property {string[]} [calendars]
 * @property {string} [workday_as]
 * @property {string} [timezone]
 *
 * @typedef {object} Status
 * @property {string} device
 * @property {string} etag
 * @property {string | null} name
 * @property {string | null} group
 * @property {string | null} circuit
 * @property {string} profile
 *
 * @typedef {object} Device What /console/device gives.
 * @property {{status: Status, rules: Rule[], bookings: Rule[]}} why
 * @property {{texts: string[]}} said
 * @property {Schedule | null} schedule
 * @property {boolean} own_hours
 * @property {boolean} own_calendars
 * @property {string} topic
 * @property {number} [channel]
 * @property {number} watts
 * @property {string} warmup
 *
 * @typedef {object} Draft What /console/schedule gives.
 * @property {string} etag
 * @property {Schedule} request
 * @property {boolean} stored
 * @property {string} fallback
 * @property {string[]} usual_calendars
 * @property {{devices: number, own: number}} [members]
 */

/** @param {string[]} names */
export const listText = (names) => names.join(t("list.comma")) || t("none");

/** @param {Schedule | null} schedule */
const hoursText = (schedule) => listText(schedule?.windows.map(windowText) ?? []);

/** @type {(device: Device, ...reasons: string[]) => Rule[]} */
export const rulesOf = ({ why }, ...reasons) => why.rules.filter(({ reason }) => reasons.includes(reason));

/** @type {(device: Device, rules: Rule[]) => string[]} */
export const ruleTexts = ({ why, said }, rules) =>
  rules.map((rule) => said.texts[[...why.rules, ...why.bookings].indexOf(rule)]);

/**
 * Its keys are those of the "device" request.
 * @param {Device} device
 */
export function detailsOf({ why: { status }, topic, channel, watts, warmup }) {
  const { device, name, group, circuit, profile } = status;
  return { device, name, group, circuit, profile, topic, channel, watts, warmup };
}

/** @param {Device} device */
function deviceFacts(device) {
  /** @param {Rule[]} rules */
  const text = (rules) => ruleTexts(device, rules).join(t("list.sentence"));
  return {
    [t("reason.lock")]: text(rulesOf(device, "lock")),
    [t("reason.fault")]: text(rulesOf(device, "fault")),
    [t("reason.override")]: text(rulesOf(device, "override", "button")),
    [t("why.later")]: text(device.why.bookings),
    [t("field.windows")]: hoursText(device.schedule),
    [t("field.calendars")]: listText(device.schedule?.calendars ?? []),
    ...Object.fromEntries(Object.entries(detailsOf(device)).map(([key, is]) => [t(`field.${key}`), String(is || "")])),
  };
}

/**
 * @param {Device} device
 * @param {(device: Device) => unknown} [basisOf] without it, any change is a conflict
 */
export function deviceSender(device, basisOf) {
  /** @type {(device: Device) => Shown} */
  const shown = (device) => ({ etag: device.why.status.etag, facts: deviceFacts(device), basis: basisOf?.(device) });
  return senderFor(shown(device), async () => {
    const fresh = await get("device", { device: device.why.status.device });
    return fresh && shown(fresh);
  });
}

/**
 * For switching a group, which could end what any member has in force.
 * @param {{name: string, etag: string, devices: number}} group
 */
export function groupSender({ name, etag, devices }) {
  /** @type {(etag: string, n: number) => Shown} */
  const shown = (etag, n) => ({ etag, facts: { [t("conflict.members")]: t("count.devices", { n }) } });
  return senderFor(shown(etag, devices), async () => {
    /** @type {Draft} */
    const fresh = await get("schedule", { group: name });
    return fresh.etag ? shown(fresh.etag, fresh.members?.devices ?? 0) : null;
  });
}

/** @type {(draft: Draft) => Shown} */
function shownSchedule({ etag, request, stored, fallback, usual_calendars, members }) {
  const whose = stored ? t("why.own") : fallback && t("why.groups", { group: fallback });
  return {
    etag,
    basis: { request, stored, fallback, usual_calendars, members },
    facts: {
      [t("schedule.title")]: whose,
      [t("field.windows")]: hoursText(request),
      [t("field.enabled")]: t(request.enabled ? "yes" : "no"),
      [t("field.ready")]: t(request.ready ? "yes" : "no"),
      [t("field.calendars")]: listText(request.calendars ?? usual_calendars),
      [t("field.workday_as")]: t(`day.${request.workday_as ?? "mon"}`),
      [t("field.apply")]: t(`schedule.${request.apply}`),
      [t("field.timezone")]: request.timezone ?? "",
      [t("conflict.members")]: members ? t("conflict.memberCounts", members) : "",
    },
  };
}

/**
 * @param {{device: string} | {group: string}} target
 * @param {Draft} draft
 */
export const scheduleSender = (target, draft) =>
  senderFor(shownSchedule(draft), async () => {
    const fresh = await get("schedule", target);
    return fresh && shownSchedule(fresh);
  });
