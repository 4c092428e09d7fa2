// @ts-check
// Sends a change only to what the reader saw, and explains what is different otherwise.

import { Refusal, send } from "./api.js";
import { t } from "./shared/words.js";

/**
 * @typedef {object} Shown A device or a group, as a form or a dialog showed it.
 * @property {string} etag Empty if it does not exist yet.
 * @property {Record<string, string>} facts What to tell the reader if it changes, by label.
 * @property {unknown} [basis] All that the change rests on, if that is less than the etag covers.
 *   So a press of a plug's button neither stops a lock nor interrupts an edit.
 *
 * @typedef {(verb: string, payload: object) => Promise<import("./outcome.js").Reply>} Sender
 */

const MAX_TRIES = 5;

/** @type {(a: Shown, b: Shown) => boolean} */
const sameBasis = (a, b) => a.basis !== undefined && JSON.stringify(a.basis) === JSON.stringify(b.basis);

/** @type {(old: Shown, fresh: Shown) => string[]} */
const differences = (old, fresh) =>
  Object.entries(fresh.facts)
    .filter(([label, text]) => text !== old.facts[label])
    .map(([label, text]) => t("conflict.fact", { label, text: text || t("none") }));

/**
 * Once a conflict has been explained, the next request applies to what the explanation showed.
 * @param {Shown} shown
 * @param {() => Promise<Shown | null>} reread gives null for what has been deleted
 * @returns {Sender}
 */
export function senderFor(shown, reread) {
  let seen = shown;
  let unanswered = false;
  return async (verb, payload) => {
    for (let tries = 1; ; tries++) {
      try {
        return await send(verb, { ...payload, ...(seen.etag ? { if_match: seen.etag } : { if_absent: true }) });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        unanswered ||= error.code === "unanswered";
        if (error.field !== "if_match" && error.code !== "not_found") throw error;
        const [old, fresh] = [seen, await reread()];
        if (!fresh) throw new Refusal(t("conflict.gone"));
        if (fresh.etag === old.etag && error.code === "not_found") throw error;
        seen = fresh;
        if (sameBasis(old, fresh) && tries < MAX_TRIES) continue;
        const lead = t(unanswered ? "conflict.afterSilence" : "conflict.changed");
        unanswered = false;
        const facts = differences(old, fresh);
        const lines = facts.length > 0 ? [lead + t("list.sentence") + t("conflict.now"), ...facts] : [lead];
        throw new Refusal([...lines, t("conflict.again")].join("\n"), "", "changed");
      }
    }
  };
}
