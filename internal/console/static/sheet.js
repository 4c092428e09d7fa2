// Uploading a sheet: always a dry run first, and then the same bytes for real.

import { link, Refusal, upload } from "./api.js";
import { clearErrors, errorPlace, field, input, onSubmit, select, showError } from "./forms.js";
import { icon } from "./icons.js";
import { card, heading } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { number, t } from "./shared/words.js";

const MAX_MIB = 32;

function changeItem({ device, group, created, fields }) {
  const difference = ({ field, from, to }) => [
    h("dt", {}, t(`field.${field}`)),
    h("dd", {}, from && [h("del", {}, from), " → "], to || t("none")),
  ];
  return h(
    "li",
    {},
    h(
      "b",
      {},
      device ?? t("entry.group", { group }),
      " ",
      h("span.tag", { class: created && "workday" }, t(created ? "sheet.created" : "sheet.changed")),
    ),
    h("dl.facts", {}, fields.map(difference)),
  );
}

function problemItem({ row, column, message }) {
  const place = row && t(column ? "sheet.cell" : "sheet.row", { row: String(row), column });
  return h("li", {}, place && h("b", {}, place), h("p", {}, message));
}

function resultCard(result, fileName) {
  const { ok, dry_run, changes, problems = [], notes = [], unlisted } = result;
  const tally = (key) => h("div.tile", {}, h("b", {}, number(result[key])), h("span", {}, t(`sheet.${key}`)));
  const outcome = !ok ? "refused" : !dry_run ? "applied" : changes.length > 0 ? "dryRun" : "same";
  return card(
    "result",
    t(`sheet.${outcome}`),
    h("small", {}, fileName),
    h("p.notice", { class: !ok && "bad", role: "status" }, t(`sheet.${outcome}.text`)),
    ok && h("div.tiles", {}, ["created", "changed", "unchanged"].map(tally)),
    notes.map((note) => h("p.hint", {}, note)),
    h(
      "ul.changes",
      {},
      problems.map(problemItem),
      changes.map(changeItem),
      unlisted > 0 && h("li.muted", {}, t("more", { n: unlisted })),
    ),
  );
}

export async function sheetScreen() {
  const picker = input("file", null, { type: "file", accept: ".xlsx,.csv", class: "unseen" });
  const encoding = select("encoding", "", [
    ["", "UTF-8"],
    ["gb18030", "GBK / GB18030"],
    ["big5", "Big5"],
    ["windows-1252", "Windows-1252"],
  ]);
  const encodingField = field(t("sheet.encoding"), encoding);
  const result = h("div.contents");
  let chosen = null; // {name, bytes}
  let runs = 0;

  async function run(apply) {
    const mine = ++runs;
    const { name, bytes } = chosen;
    const outcome = await upload("sheet", { apply, encoding: encodingField.hidden ? "" : encoding.value }, bytes);
    if (mine !== runs) return;
    const ready = outcome.ok && outcome.dry_run && outcome.changes.length > 0;
    patch(
      result,
      resultCard(outcome, name),
      ready &&
        h(
          "div.savebar",
          {},
          h("button.primary", { type: "submit" }, t("sheet.apply", { n: outcome.created + outcome.changed })),
        ),
      outcome.ok && !outcome.dry_run && h("a.button", { href: link("") }, t("sheet.seeDevices")),
    );
    result.firstChild.scrollIntoView({ block: "nearest" });
  }

  async function check(file) {
    runs++;
    clearErrors(form);
    patch(result, h("p.notice", { role: "status" }, t("sheet.checking")));
    try {
      if (file?.size > MAX_MIB << 20) throw new Refusal(t("error.fileSize", { n: MAX_MIB }), "file");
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
  const form = h(
    "form.stack.narrow",
    {},
    heading(
      { title },
      h("a.button", { href: "/console/sheet.xlsx", download: true }, icon("download"), t("sheet.download")),
    ),
    h("p.muted", {}, t("sheet.about")),
    h(
      "div",
      { "data-field": "file" },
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
