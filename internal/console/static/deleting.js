// @ts-check
// Which devices a delete would switch, asked of the gateway before it is done.

import { ofDelete, Refusal } from "./api.js";
import { bullets } from "./outcome.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";

/**
 * @param {object} payload of the delete request
 * @returns {HTMLElement}
 */
export function affected(payload) {
  const element = h("div.notice.effects", { role: "status" }, t("loading"));
  ofDelete(payload).then(
    (/** @type {string[]} */ lines) => {
      element.hidden = lines.length === 0;
      patch(element, h("b", {}, t("delete.effects")), bullets(lines));
    },
    (/** @type {unknown} */ error) => {
      if (!(error instanceof Refusal)) throw error;
      element.classList.add("warn");
      patch(element, error.message);
    },
  );
  return element;
}
