// @ts-check
// Chooses a schedule's calendars and their order. The first to name a date decides it.

import { get, Refusal } from "./api.js";
import { chip, errorPlace, input } from "./forms.js";
import { attempt, button } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { listText } from "./targets.js";

/**
 * The gateway places a calendar that is ticked here, so the order of ticking decides nothing.
 * An order that was stored, or set by hand, is kept.
 * @param {string[] | undefined} stored
 * @param {string[]} usual followed by a schedule that names none
 * @param {string[]} known
 * @param {() => void} changed
 * @returns {{element: HTMLElement, read: () => string[] | undefined}}
 */
export function calendarsEditor(stored, usual, known, changed) {
  let kept = stored ?? usual;
  let ranked = kept;
  let ticks = 0;
  let placing = false;

  const inherit = input("inherit", null, { type: "checkbox", checked: !stored, onchange: draw });
  const names = [...new Set([...known, ...ranked])];
  const boxes = names.map((value) => chip(value, { type: "checkbox", value, onchange: () => attempt(tick) }));
  const chips = h("div.actions", {}, boxes);
  const order = h("div.ranking");
  /** @type {HTMLInputElement[]} */
  const inputs = [...chips.querySelectorAll("input")];

  async function tick() {
    const mine = ++ticks;
    const ticked = inputs.filter((box) => box.checked).map((box) => box.value);
    const stays = kept.filter((name) => ticked.includes(name));
    const loose = ticked.filter((name) => !stays.includes(name));
    placing = true;
    try {
      const placed = await get("ranking", { kept: stays.join(), added: loose.join() }, 30);
      if (mine === ticks) ranked = placed;
    } finally {
      if (mine === ticks) {
        placing = false;
        draw();
        changed();
      }
    }
  }

  /** @param {number} index */
  function raise(index) {
    if (placing) return;
    kept = ranked = ranked.toSpliced(index - 1, 2, ranked[index], ranked[index - 1]);
    draw();
    order.querySelectorAll("button")[Math.max(0, index - 2)].focus();
    changed();
  }

  /** @type {(name: string, index: number) => HTMLElement} */
  const row = (name, index) =>
    h(
      "li",
      {},
      h("b", {}, index + 1),
      h("span.grow", {}, name),
      index > 0 &&
        !inherit.checked &&
        button("raise", "up", t("ranking.raise"), () => raise(index), {
          "aria-label": t("ranking.raiseOne", { name }),
        }),
    );

  function draw() {
    const followed = inherit.checked ? usual : ranked;
    chips.hidden = inherit.checked;
    if (!placing) for (const box of inputs) box.checked = ranked.includes(box.value);
    patch(order, followed.length > 1 && [h("p.hint", {}, t("ranking.hint")), h("ol", {}, followed.map(row))]);
  }

  function read() {
    if (inherit.checked) return undefined;
    if (placing) throw new Refusal(t("ranking.placing"), "calendars");
    return ranked;
  }

  draw();
  const element = h(
    "fieldset",
    { "data-field": "calendars", hidden: names.length === 0 && !stored },
    h("legend", {}, t("field.calendars")),
    h("label.check", {}, inherit, t("schedule.usualCalendars", { names: listText(usual) })),
    chips,
    order,
    errorPlace(),
  );
  return { element, read };
}
