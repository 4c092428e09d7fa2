// Uploading a sheet: always a dry run first, and then only what that showed.

import { isAdmin } from "./access.js";
import { link, Refusal, upload, withQuery } from "./api.js";
import { clearErrors, errorPlace, field, input, onSubmit, select, showError } from "./forms.js";
import { icon } from "./icons.js";
import { card, heading, listControls } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { languageHeader, number, t } from "./shared/words.js";

const MAX_MIB = 8;
const PAGE_LINES = 100;
const ENCODINGS = { "": "UTF-8", gb18030: "GBK / GB18030", big5: "Big5", "windows-1252": "Windows-1252" };

function changeItem({ row, device, group, created, fields }, warnings) {
  const shown = (field, value) => (value && field === "watts" ? `${value} W` : value);
  const difference = ({ field, from, to }) => [
    h("dt", {}, t(`field.${field}`)),
    h(
      "dd",
      {},
      from && [h("del", {}, shown(field, from)), " → "],
      shown(field, to) || t(field === "windows" ? "sheet.follows" : "none"),
    ),
  ];
  return h(
    "li",
    {},
    h(
      "b",
      {},
      device ?? t("group.named", { group }),
      " ",
      h("span.tag", { class: created && "workday" }, t(created ? "sheet.created" : "sheet.changed")),
    ),
    h("dl.facts", {}, fields.map(difference)),
    warnings?.map(({ message }) => h("p.notice.bad", {}, h("b", {}, t("sheet.row", { row: String(row) })), " ", message)),
  );
}

function problemItem({ row, column, message }) {
  const place = row && t(column ? "sheet.cell" : "sheet.row", { row: String(row), column });
  return h("li", {}, place && h("b", {}, place), h("p", {}, message));
}

/** One page of the problems, or of the changes, with those that have a warning first. */
function resultList({ changes, problems, warnings = [] }, page, pager) {
  const byRow = new Map();
  for (const warning of warnings) byRow.set(warning.row, [...(byRow.get(warning.row) ?? []), warning]);
  const lines = problems ?? [...changes].sort((a, b) => byRow.has(b.row) - byRow.has(a.row));
  const item = problems ? problemItem : (change) => changeItem(change, byRow.get(change.row));
  const pages = Math.ceil(lines.length / PAGE_LINES);
  return [h("ul.changes", {}, lines.slice((page - 1) * PAGE_LINES, page * PAGE_LINES).map(item)), pager({ page, pages })];
}

function resultCard(result, fileName, list) {
  const { ok, dry_run, outdated, changes, notes = [], warnings = [] } = result;
  const tally = (key) => h("div.tile", {}, h("b", {}, number(result[key])), h("span", {}, t(`sheet.${key}`)));
  const outcome = !ok ? "refused" : outdated ? "outdated" : !dry_run ? "applied" : changes.length > 0 ? "dryRun" : "same";
  return card(
    "result",
    t(`sheet.${outcome}`),
    h("small", {}, fileName),
    h("p.notice", { class: (!ok || outdated) && "bad", role: "status" }, t(`sheet.${outcome}.text`)),
    ok && h("div.tiles", {}, ["created", "changed", "unchanged"].map(tally)),
    notes.map((note) => h("p.hint", {}, note)),
    warnings.length > 0 && h("p.notice.bad", {}, t("sheet.warnings", { n: warnings.length })),
    warnings.filter(({ row }) => !row).map(({ message }) => h("p.hint", {}, message)),
    list,
  );
}

export async function sheetScreen() {
  const picker = input("file", null, { type: "file", accept: ".xlsx,.csv", class: "unseen" });
  const encoding = select("encoding", "", Object.keys(ENCODINGS), (name) => ENCODINGS[name]);
  const encodingField = field(t("sheet.encoding"), encoding);
  const result = h("div.contents");
  let chosen = null; // {name, bytes}
  let outcome = null; // the last answer, which is on the screen
  let runs = 0;
  const view = {};
  const { pager } = listControls("sheet", view, show);

  async function run(apply) {
    const mine = ++runs;
    const values = { apply, shown: apply && outcome.digest, encoding: encodingField.hidden ? "" : encoding.value };
    const answer = await upload("sheet", values, chosen.bytes);
    if (mine !== runs) return;
    outcome = answer;
    view.page = 1;
    show();
    result.firstChild.scrollIntoView({ block: outcome.changes.length > 3 ? "start" : "nearest" });
  }

  function show() {
    const ready = outcome.ok && outcome.dry_run && outcome.changes.length > 0;
    patch(
      result,
      resultCard(outcome, chosen.name, resultList(outcome, view.page, pager)),
      ready &&
        h(
          "div.savebar",
          {},
          h("button.primary", { type: "submit" }, t("sheet.apply", { n: outcome.created + outcome.changed })),
        ),
      outcome.ok && !outcome.dry_run && h("a.button", { href: link("") }, t("sheet.seeDevices")),
    );
  }

  async function check(file) {
    runs++;
    clearErrors(form);
    patch(result, h("p.notice", { role: "status" }, t("sheet.checking")));
    try {
      if (file?.size > MAX_MIB << 20) throw new Refusal(t("sheet.tooLarge", { n: MAX_MIB }), "file");
      if (file) chosen = { name: file.name, bytes: await file.arrayBuffer() };
      encodingField.hidden = /\.xlsx$/i.test(chosen.name);
      await run(false);
    } catch (error) {
      patch(result);
      showError(form, error);
    } finally {
      picker.value = ""; // so that the same file, mended, can be chosen again
    }
  }

  picker.onchange = () => picker.files[0] && check(picker.files[0]);
  encoding.onchange = () => check();
  encodingField.hidden = true;
  const ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer.files[0]) check(event.dataTransfer.files[0]);
  };

  const title = t("tab.sheet");
  const exportLink = withQuery("/console/sheet.xlsx", { language: languageHeader["Tapwheel-Language"] });
  const form = h(
    "form.stack.narrow",
    {},
    heading(
      { title },
      h("a.button", { href: exportLink, download: true }, icon("download"), t("sheet.download")),
    ),
    h("p.muted", { hidden: !isAdmin() }, t("sheet.about")),
    h(
      "div",
      { "data-field": "file", hidden: !isAdmin() },
      h(
        "label.drop",
        { ondrop, ondragover: (event) => event.preventDefault() },
        picker,
        icon("upload"),
        h("b", {}, t("sheet.upload")),
        h("small", {}, t("sheet.kinds")),
      ),
      errorPlace(),
    ),
    encodingField,
    result,
    errorPlace(),
  );
  onSubmit(form, () => result.querySelector("[type=submit]") && run(true));
  return { title, element: form };
}
