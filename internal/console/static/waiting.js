// @ts-check
// Says that a change is on its way, since one that has been sent cannot be called back.

import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";

const PATIENCE_MS = 3000;

/**
 * Shows a notice while an answer is slow, or from when the dialog that asked for it is closed.
 * @template T
 * @param {Promise<T>} answer
 * @returns {Promise<T>}
 */
export async function waitFor(answer) {
  const notice = h("p.notice.warn.unanswered", { role: "status" }, t("error.waiting"));
  const dialog = document.querySelector("dialog");
  const show = () => (dialog?.open ? dialog : document.getElementById("waiting"))?.prepend(notice);
  const timer = setTimeout(show, PATIENCE_MS);
  dialog?.addEventListener("close", show);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
    dialog?.removeEventListener("close", show);
    notice.remove();
  }
}
