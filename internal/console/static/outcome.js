// @ts-check
// Tells what an accepted request did besides what was asked.

import { icon } from "./icons.js";
import { float, iconButton, toast } from "./parts.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { when } from "./time.js";

/**
 * @typedef {object} Replaced An override or a press that a request ended.
 * @property {number} devices
 * @property {string} reason
 * @property {string} state
 * @property {string} [until]
 *
 * @typedef {object} Reply
 * @property {{message: string}[]} [warnings]
 * @property {number} [skipped]
 * @property {Replaced[]} [replaced]
 */

const LISTED = 5;

/**
 * The first few lines, and a count of the rest.
 * @param {string[]} lines
 * @param {number} total
 */
export const firstFew = (lines, total = lines.length) =>
  total > LISTED ? [...lines.slice(0, LISTED), t("more", { n: total - LISTED })] : lines;

/** @param {string[]} lines */
export const bullets = (lines) =>
  lines.length > 0 &&
  h(
    "ul.bullets",
    {},
    lines.map((line) => h("li", {}, line)),
  );

/** @param {Replaced} replaced */
function replacedText({ devices: n, reason, state, until }) {
  const devices = t("count.devices", { n });
  const what = t(`ended.${reason}.${state}`);
  if (!until) return t("outcome.replacedOpen", { devices, what });
  return t("outcome.replaced", { devices, what, until: when(until.slice(0, 16), site.now) });
}

/**
 * Says that a request was stored. If its reply has more to say, that stays until it is closed.
 * @param {string} text
 * @param {Reply} reply
 * @param {string} skippedKey says what it means for this request to skip a member
 */
export function announce(text, { warnings = [], skipped = 0, replaced = [] }, skippedKey = "outcome.skipped") {
  const lines = [
    ...firstFew(warnings.map(({ message }) => message)),
    ...(skipped > 0 ? [t(skippedKey, { n: skipped })] : []),
    ...firstFew(replaced.map(replacedText)),
  ];
  if (lines.length === 0) return toast(text);
  const close = iconButton("dismiss", "close", t("close"), () => float(null));
  float(
    h(
      "div.outcome",
      { key: "outcome" },
      h("div.card-head", {}, icon("warning"), h("b.grow", {}, text), close),
      bullets(lines),
    ),
  );
}
