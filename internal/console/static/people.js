// @ts-check
// The people who may sign in, for admins.

import { me } from "./access.js";
import { get, post, Refusal, signOut, withQuery } from "./api.js";
import { ask, chip, errorPlace, field, input } from "./forms.js";
import { icon } from "./icons.js";
import { attempt, button, empty, heading, iconButton } from "./parts.js";
import { h, patch, svg } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { shortDateText } from "./time.js";

/**
 * @typedef {import("./access.js").Person} Person
 * @typedef {Person & {sign_ins: number, tokens: number, link_until?: string, used?: string}} Listed
 */

const ROLES = ["viewer", "operator", "admin"];

/** @param {boolean[][]} rows */
function qrCode(rows) {
  const squares = rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return svg(
    "svg",
    { class: "qr", viewBox: `0 0 ${rows.length} ${rows.length}`, role: "img", "aria-label": t("people.qr") },
    svg("path", { d: squares.join("") }),
  );
}

/**
 * Makes a link and shows it.
 * @param {Person} person
 * @param {boolean} again The person is not new, so must not be added.
 */
async function invite({ name, role, groups }, again) {
  const { link, qr } = await post("people", { name, role, groups, again, url: location.origin });
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const text = input("link", link, { readonly: true, onfocus: () => text.select() });
  const dialog = h(
    "dialog",
    { id: "invitation", "aria-labelledby": "invitation-title", onclose: () => dialog.remove() },
    h(
      "div.stack",
      {},
      h("h2", { id: "invitation-title" }, t("people.linkTitle", { name })),
      qrCode(qr),
      isLocal && h("p.notice.warn", {}, t("people.linkLocal")),
      field(t("people.link"), text, t("people.linkText")),
      h(
        "div.actions.end",
        {},
        button("close", null, t("close"), () => dialog.close(), { class: "primary", autofocus: true }),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {() => void} done */
async function askNew(done) {
  const { groups } = await get("choices");
  const about = h("p.hint");
  const confined = h(
    "fieldset",
    { "data-field": "group" },
    h("legend", {}, t("people.groups")),
    h(
      "div.ticks",
      {},
      groups.map((/** @type {string} */ group) => chip(group, { type: "checkbox", name: "group", value: group })),
    ),
    errorPlace(),
    h("p.hint", {}, t("people.groupsHint")),
  );
  /** @param {string} role */
  function choose(role) {
    about.textContent = t(`role.${role}.about`);
    confined.hidden = confined.disabled = role !== "operator" || groups.length === 0;
  }
  /** @param {Person} values */
  async function save({ name, role }) {
    if (!name) throw new Refusal(t("error.required"), "name");
    /** @type {Listed[]} */
    const all = await get("people");
    if (all.some((person) => person.name.toLowerCase() === name.toLowerCase()))
      throw new Refusal(t("people.taken"), "name");
    await invite({ name, role, groups: new FormData(form).getAll("group").map(String) }, false);
    done();
  }
  const roleChip = (/** @type {string} */ role) =>
    chip(t(`role.${role}`), {
      type: "radio",
      name: "role",
      value: role,
      checked: role === "operator",
      onchange: () => choose(role),
    });
  choose("operator");
  const form = ask(
    { title: t("people.add"), submit: t("people.add"), save },
    field(t("people.name"), input("name", "", { maxlength: 64 }), t("people.nameHint")),
    h("fieldset", {}, h("legend", {}, t("people.role")), h("div.lengths", {}, ROLES.map(roleChip)), about),
    confined,
  );
}

/**
 * @param {string} name
 * @param {() => void} done
 */
function askRemove(name, done) {
  const save = () => post(withQuery("people/remove", { name })).finally(done);
  ask(
    { title: t("people.removeTitle", { name }), submit: t("people.remove"), danger: true, save },
    h("p", {}, t("people.removeText")),
  );
}

/**
 * @param {Listed} person
 * @param {() => void} changed
 */
function row(person, changed) {
  const { name, role, groups, sign_ins: signIns, tokens, link_until: waiting, used } = person;
  const access = [
    signIns > 0 && t("people.signIns", { n: signIns }),
    tokens > 0 && t("people.tokens", { n: tokens }),
    waiting && t("people.waiting"),
    !(signIns || tokens || waiting) && t("people.out"),
  ];
  return h(
    "div.item.person",
    { key: name },
    h("span.lamp", {}, icon("person")),
    h(
      "span.grow",
      {},
      h("b", {}, name, " ", h("span.tag", {}, t(`role.${role}`))),
      groups && h("small", {}, groups.join(" · ")),
      h("small", {}, access.filter(Boolean).join(" · ")),
      used && h("small", {}, t("people.used", { date: shortDateText(used) })),
    ),
    iconButton("invite", "qr", `${t("people.invite")}: ${name}`, () => attempt(() => invite(person, true))),
    name !== me.name && iconButton("remove", "remove", `${t("people.remove")} ${name}`, () => askRemove(name, changed)),
  );
}

export async function peopleScreen() {
  const title = t("people.title");
  const list = h("div.stack");
  const changed = () => attempt(refresh);
  async function refresh() {
    /** @type {Listed[]} */
    const all = await get("people");
    const rows = all.map((person) => row(person, changed));
    patch(
      list,
      rows.length > 0
        ? [h("div.card.items", { key: "all" }, rows), h("p.hint", {}, t("people.about"))]
        : empty("person", t("people.empty"), t("people.about")),
    );
  }
  await refresh();
  const add = button("add", "add", t("people.add"), () => attempt(() => askNew(changed)), { class: "primary" });
  return { title, refresh, element: h("div.stack.narrow", {}, heading({ title, subtitle: "", back: "" }, add), list) };
}

/** Stands in for a screen that only admins can use. */
export function adminsOnlyScreen() {
  const title = t("people.adminsOnly");
  return { title, element: empty("lock", title, whoAmI()) };
}

const whoAmI = () => t("people.youAre", { name: me.name, role: t(`role.${me.role}`) });

/** A person is asked first, since coming back takes a new link. */
export function leave() {
  if (!me.name) return attempt(signOut);
  ask(
    { title: t("signout"), submit: t("signout"), save: signOut },
    h("p", {}, whoAmI()),
    h("p.muted", {}, t("people.signOutText")),
  );
}
