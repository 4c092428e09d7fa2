// Fields, dialogs, and errors shown at the field that they concern.

import { Refusal } from "./api.js";
import { button, float, toast } from "./parts.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";

let ids = 0;

/** A labelled control. Its name is the field as the API names it in an error. */
export function field(label, control, hint) {
  control.id = `field-${++ids}`;
  control.setAttribute("aria-describedby", `${control.id}-about`);
  return h(
    "div.field",
    { "data-field": control.name },
    h("label", { for: control.id }, label),
    control,
    h("div", { id: `${control.id}-about` }, errorPlace(), hint && h("p.hint", {}, hint)),
  );
}

export const errorPlace = () => h("p.error", { role: "alert" });

export const input = (name, value, attributes) =>
  h("input", { name, value, autocomplete: "off", autocapitalize: "none", spellcheck: "false", ...attributes });

export const select = (name, chosen, values, textOf = (value) => value) =>
  h(
    "select",
    { name },
    values.map((value) => h("option", { value, selected: value === chosen }, textOf(value))),
  );

/** What an input offers, if its list is this id. */
export const suggestions = (id, values) =>
  h(
    "datalist",
    { id },
    [...new Set(values)].map((value) => h("option", { value })),
  );

export const chip = (text, attributes) => h("label.chip", {}, h("input", attributes), h("span", {}, text));

/** Refuses what the gateway would refuse as an id or a name, but in the reader's language. */
export function checkName(text, field) {
  if (!text) throw new Refusal(t("error.required"), field);
  if (!/^[\p{L}\p{M}\p{N}_.:-]{1,64}$/u.test(text)) throw new Refusal(t("error.name"), field);
  return text;
}

export function clearErrors(form) {
  for (const place of form.querySelectorAll(".error")) place.textContent = "";
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
}

/** Shows a refusal at its field, else in the form's last place for errors. It gives the control at fault. */
export function showError(form, error) {
  if (!(error instanceof Refusal)) throw error;
  clearErrors(form);
  const concerns = ({ dataset, hidden }) =>
    !hidden && [error.field, error.field.replace(/\[\d+\]$/, "")].includes(dataset.field);
  const place = [...form.querySelectorAll("[data-field]")].find(concerns);
  [...(place ?? form).querySelectorAll(".error")].at(-1).textContent = error.message;
  place?.closest("details")?.setAttribute("open", "");
  const control = place?.querySelector("input, select");
  control?.setAttribute("aria-invalid", true);
  return control;
}

/** Has save take the form's values when it is submitted, one submission at a time. */
export function onSubmit(form, save) {
  form.noValidate = true;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", true);
    clearErrors(form);
    float(null); // what was said of the last change is not true of this one
    const trimmed = ([name, value]) => [name, value.trim?.() ?? value];
    try {
      await save(Object.fromEntries([...new FormData(form)].map(trimmed)));
    } catch (error) {
      showError(form, error)?.focus();
      if (!form.isConnected) toast(error.code === "changed" ? t("conflict.changed") : error.message, true);
    } finally {
      form.removeAttribute("aria-busy");
    }
  };
}

/** Opens a form in a dialog, which closes once save has succeeded. */
export function ask({ title, submit, danger = false, save }, ...body) {
  const close = () => dialog.close();
  const form = h(
    "form.stack",
    {},
    h("h2", { id: "dialog-title" }, title),
    body,
    errorPlace(),
    h(
      "div.actions.end",
      {},
      button("cancel", null, t("cancel"), close),
      h(danger ? "button.danger" : "button.primary", { type: "submit" }, submit),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => dialog.remove() }, form);
  onSubmit(form, async (values) => {
    await save(values);
    close();
  });
  document.body.append(dialog);
  dialog.showModal();
  return form;
}
