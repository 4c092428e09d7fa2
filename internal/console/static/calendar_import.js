// @ts-check
// Shows what a calendar file would do, title by title, and imports what was shown.

import { Refusal, upload } from "./api.js";
import { ask, clearErrors, field, input, showError } from "./forms.js";
import { bullets, firstFew } from "./outcome.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { asText, fullDateText, runText } from "./time.js";

/**
 * @typedef {{from: string, to: string}} Run
 *
 * @typedef {object} Title
 * @property {string} title
 * @property {string} as
 * @property {boolean} taken
 * @property {string} [doubt]
 * @property {string} [reason]
 * @property {number} weekdays_off
 * @property {number} weekend_days_on
 * @property {Run[]} dates
 * @property {string[]} [untold]
 *
 * @typedef {object} Review What a file did, or in a dry run would do.
 * @property {number} days_off
 * @property {number} workdays
 * @property {number} swapped
 * @property {number} weekdays_off
 * @property {number} weekend_days_on
 * @property {Title[]} titles
 * @property {boolean} ambiguous
 * @property {string[]} notes
 * @property {string[]} warnings
 * @property {string} shown
 */

const MAX_MIB = 4;

/** @param {Title} title */
function effectText({ as, weekdays_off, weekend_days_on }) {
  if (as === "off") return t("calendars.weekdaysOff", { n: weekdays_off });
  return weekend_days_on > 0 ? t("calendars.weekendOn", { n: weekend_days_on }) : asText(as);
}

/** @param {Title} title */
function tickBox(title) {
  const untold = firstFew((title.untold ?? []).map((date) => fullDateText(date)));
  return h(
    "label.check",
    {},
    h("input", { type: "checkbox", name: "take", value: title.title, checked: title.taken }),
    h(
      "span.grow",
      {},
      h("b", {}, title.title || t("calendars.untitled")),
      h("small", {}, [effectText(title), ...firstFew(title.dates.map(runText))].join(" · ")),
      title.reason && h(title.doubt ? "small.doubt" : "small", {}, title.reason),
      untold.length > 0 && h("small.doubt", {}, t("calendars.untold", { dates: untold.join(" · ") })),
    ),
  );
}

/** @param {Review} review */
const titleList = ({ titles, ambiguous }) => [
  ambiguous && h("p.notice.warn", { role: "status" }, t("calendars.ambiguous")),
  h("div.titles", { role: "group", "aria-label": t("calendars.titles") }, titles.map(tickBox)),
  ambiguous && h("label.check", {}, h("input", { type: "checkbox", name: "chosen" }), t("calendars.chosen")),
];

/** @param {Review} review */
const summaryOf = ({ weekdays_off, weekend_days_on, notes, warnings }) => [
  h("p.notice", {}, t("calendars.effect", { off: weekdays_off, on: weekend_days_on })),
  warnings.length > 0 && h("div.notice.warn", {}, bullets(warnings)),
  notes.length > 0 && h("details", {}, h("summary", {}, t("calendars.notes", { n: notes.length })), bullets(notes)),
];

/**
 * @param {string} name the calendar's
 * @param {(report: string[]) => void} done
 */
export function askImport(name, done) {
  const chooser = input("file", null, { type: "file", accept: ".ics,.json", onchange: () => guarded(open) });
  const list = h("div.stack", { onchange: () => guarded(review) });
  const summary = h("div.stack", { id: "summary", role: "status" });
  /** @type {{content: ArrayBuffer, ambiguous: boolean} | undefined} The file as it was when chosen. */
  let file;
  /** @type {{ticked: string, review: Review} | undefined} What the summary is of. */
  let shown;
  let turn = 0;

  const ticks = () => [...list.querySelectorAll("[name=take]")].map((box) => (box.checked ? "1" : "0")).join("");

  /** @param {() => Promise<void>} step */
  async function guarded(step) {
    clearErrors(form);
    await step().catch((error) => showError(form, error));
  }

  async function open() {
    const mine = ++turn;
    const [chosen] = chooser.files;
    file = shown = undefined;
    patch(list);
    patch(summary);
    if (!chosen) return;
    if (chosen.size > MAX_MIB << 20) throw new Refusal(t("error.fileSize", { n: MAX_MIB }), "file");
    const content = await chosen.arrayBuffer();
    /** @type {Review} */
    const first = await upload("calendar", { name, dry_run: true }, content);
    if (mine !== turn) return;
    if (first.titles.length === 0) throw new Refusal([t("calendars.noDates"), ...first.notes].join(" "), "file");
    file = { content, ambiguous: first.ambiguous };
    patch(list, titleList(first));
    show(ticks(), first);
  }

  async function review() {
    if (!file) return;
    const [mine, ticked] = [++turn, ticks()];
    const fresh = await upload("calendar", { name, dry_run: true, ticked }, file.content);
    if (mine === turn) show(ticked, fresh);
  }

  /**
   * @param {string} ticked
   * @param {Review} fresh
   */
  function show(ticked, fresh) {
    shown = { ticked, review: fresh };
    patch(summary, summaryOf(fresh));
  }

  /** @param {{chosen?: string}} values */
  async function save({ chosen }) {
    const ticked = ticks();
    if (chooser.files.length === 0) throw new Refusal(t("error.required"), "file");
    if (!file || shown?.ticked !== ticked) {
      await (file ? review() : open());
      throw new Refusal(t("calendars.lookFirst"));
    }
    if (file.ambiguous && !chosen) throw new Refusal(t("calendars.chooseFirst"));
    if (!ticked.includes("1")) throw new Refusal(t("calendars.noneTicked"));
    try {
      const values = { name, ticked, shown: shown.review.shown };
      const { days_off, workdays, swapped, notes } = await upload("calendar", values, file.content);
      done([t("calendars.imported", { off: days_off, other: workdays + swapped }), ...notes]);
    } catch (error) {
      if (!(error instanceof Refusal) || error.field !== "if_match") throw error;
      await review();
      throw new Refusal(t("calendars.changedMeanwhile"));
    }
  }

  const form = ask(
    { title: t("calendars.import"), submit: t("calendars.import"), save },
    field(t("calendars.file"), chooser, t("calendars.fileHint")),
    list,
    summary,
  );
}
