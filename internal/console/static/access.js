// @ts-check
// Who is signed in. It decides only what is offered: the gateway enforces the roles.

import { get } from "./api.js";

/** @typedef {{name: string, role: string, groups?: string[]}} Person */

/** @type {Person} Its role is empty until it is known. */
export let me = { name: "", role: "" };

export async function loadMe() {
  if (!me.role) me = await get("me");
}

/** Whoever signs in next may be someone else. */
export function forgetMe() {
  me = { ...me, role: "" };
}

export const isAdmin = () => me.role === "admin";

/** @param {string | undefined} group Of the device, if it has one. */
export const mayOperate = (group) => isAdmin() || (me.role === "operator" && (me.groups?.includes(group ?? "") ?? true));
