// Pieces that several screens share.

import { link, Refusal } from "./api.js";
import { icon } from "./icons.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";

let toastTimer;

/** Shows a notice above the page, for a time or until the next. */
export function float(notice, seconds = 0) {
  patch(document.getElementById("toast"), notice);
  clearTimeout(toastTimer);
  if (seconds) toastTimer = setTimeout(() => float(null), seconds * 1000);
}

export function toast(text, failed = false) {
  float(h("p", {}, icon(failed ? "warning" : "check"), h("span", {}, text)), failed ? 10 : 4);
}

/** Runs an action, and says so if it is refused. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    toast(error.message, true);
  }
}

/** A button with an icon. Its name is how it is told from its neighbours. */
export const button = (name, picture, text, onclick, attributes) =>
  h("button", { key: name, name, type: "button", onclick, ...attributes }, picture && icon(picture), text);

export const iconButton = (name, picture, label, onclick, attributes) =>
  button(name, picture, null, onclick, { class: "quiet square", "aria-label": label, title: label, ...attributes });

export function heading({ title, subtitle, back }, ...actions) {
  return h(
    "div.heading",
    { key: "heading" },
    back && h("a.button.quiet.square", { href: back, "aria-label": t("back") }, icon("back")),
    h("div.grow", {}, h("h1", {}, title), subtitle && h("p.muted", {}, subtitle)),
    h("div.actions", {}, actions),
  );
}

export function card(key, title, actions, ...body) {
  return h("section.card.stack", { key, id: key }, h("div.card-head", {}, h("h2.grow", {}, title), actions), body);
}

export const empty = (picture, title, text, ...actions) =>
  h(
    "div.card.empty",
    { key: "empty" },
    icon(picture),
    h("h2", {}, title),
    h("p.muted", {}, text),
    h("div.actions", {}, actions),
  );

const listLinks = new Map();

/** The address of a list, as it was last searched and filtered. */
export const backTo = (screen) => listLinks.get(screen) ?? link(screen);

/** A list's search, filters and page. They are kept in the address, so that going back restores them. */
export function listControls(screen, query, refresh) {
  listLinks.set(screen, link(screen, query));
  function choose(changes) {
    Object.assign(query, { page: "" }, changes);
    listLinks.set(screen, link(screen, query));
    history.replaceState(null, "", link(screen, query));
    attempt(refresh);
  }
  function searchBox(label) {
    let pause;
    const oninput = ({ target }) => {
      clearTimeout(pause);
      pause = setTimeout(() => target.isConnected && choose({ q: target.value }), 150);
    };
    return h(
      "label.search",
      {},
      icon("search"),
      h("input", {
        type: "search",
        name: "q",
        value: query.q,
        placeholder: label,
        "aria-label": label,
        maxlength: 200,
        oninput,
      }),
    );
  }
  function pager({ page, pages }) {
    const turn = (to) => () => {
      choose({ page: to });
      scrollTo(0, 0);
    };
    return (
      pages > 1 &&
      h(
        "div.pager",
        { key: "pager" },
        iconButton("previous", "back", t("page.previous"), turn(page - 1), { disabled: page === 1 }),
        h("span", {}, t("page.of", { page, pages })),
        iconButton("next", "forward", t("page.next"), turn(page + 1), { disabled: page === pages }),
      )
    );
  }
  return { choose, searchBox, pager };
}
