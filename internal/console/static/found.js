// @ts-check
// Finds plugs: press one's button, name it, next.

import { isAdmin } from "./access.js";
import { get, link, poll, post, Refusal } from "./api.js";
import { ask, checkName, field, input, suggestions } from "./forms.js";
import { icon } from "./icons.js";
import { announce } from "./outcome.js";
import { attempt, button, empty, heading, toast } from "./parts.js";
import { h, patch } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { site } from "./site.js";
import { when } from "./time.js";

/**
 * @typedef {object} Plug
 * @property {string} profile
 * @property {string} topic
 * @property {number | null} channel
 * @property {string | null} model
 * @property {boolean} online
 * @property {string | null} pressed_at
 * @property {boolean} left_on
 *
 * @typedef {{at: string, plugs: Plug[], full: boolean}} Listing
 * @typedef {{groups: string[], profiles: {name: string, needs_topic: boolean}[]}} Choices
 */

const LISTED = 100;
const COUNT_EVERY_MS = 5000;

/** @param {Plug} plug */
const kindOf = ({ model, profile, channel }) =>
  [model ?? profile, channel && t("found.channel", { channel })].filter(Boolean).join(" · ");

/**
 * An id made from a name, as near to it as an id may be.
 * @param {string} name
 */
const idFrom = (name) =>
  [...(name.toLowerCase().match(/[\p{L}\p{M}\p{N}_.:]+/gu) ?? []).join("-")].slice(0, 64).join("");

/** The way to this page from the list of devices. It says how many plugs wait. */
export function foundLink() {
  const element = h("a.button.find", { id: "find-plugs", href: link("found"), hidden: !isAdmin() });
  let counted = -Infinity;
  async function refresh() {
    if (element.hidden || performance.now() - counted < COUNT_EVERY_MS) return;
    counted = performance.now();
    const { waiting } = await get("found");
    patch(element, icon("search"), waiting > 0 ? t("found.waiting", { n: waiting }) : t("found.title"));
  }
  return { element, refresh };
}

export async function foundScreen() {
  /** @type {Choices} */
  const choices = await get("choices");
  const [prompt, list] = [h("div.contents"), h("div.stack")];
  /** Neighbours mostly share a group and a circuit. */
  let last = { group: "", circuit: "" };
  /** @type {{device: string, name: string, group: string, circuit: string}[]} */
  const adopted = [];
  /** The presses that have been dealt with. One can reach the list later than its own time says. */
  const seen = new Set();
  /** @param {Plug} plug */
  const pressOf = ({ profile, topic, channel, pressed_at }) => JSON.stringify([profile, topic, channel, pressed_at]);

  /** @param {Plug} plug */
  function askName(plug) {
    const ownId = choices.profiles.some(({ name, needs_topic }) => name === plug.profile && !needs_topic);
    const name = input("name", "", { maxlength: 200, autocapitalize: "sentences", autofocus: true });
    const id = input("device", ownId ? plug.topic : "", { readonly: ownId });
    let idTyped = ownId;
    id.oninput = () => {
      idTyped = id.value !== "";
    };
    name.oninput = () => {
      if (!idTyped) id.value = idFrom(name.value);
    };

    /** @param {{device: string, name: string, group: string, circuit: string}} values */
    async function save(values) {
      checkName(values.device, "device");
      if (values.group) checkName(values.group, "group");
      if (values.circuit) checkName(values.circuit, "circuit");
      const address = { profile: plug.profile, topic: plug.topic, channel: plug.channel ?? "" };
      const reply = await post("found/adopt", { ...values, ...address }).catch((error) => {
        throw error.field === "if_match" ? new Refusal(t("error.taken"), "device") : error;
      });
      last = values;
      adopted.unshift(values);
      announce(t("found.added", { name: values.name || values.device }), reply);
    }

    ask(
      { title: t("found.name"), submit: t("found.next"), save },
      h("p.muted.plug", {}, h("b", {}, plug.topic), h("br"), kindOf(plug)),
      field(t("field.name"), name),
      h(
        "div.pair",
        {},
        field(t("field.group"), input("group", last.group, { list: "groups" })),
        field(t("field.circuit"), input("circuit", last.circuit, { list: "circuits" })),
      ),
      field(t("field.device"), id, t("details.idHint")),
      suggestions("groups", [...choices.groups, ...adopted.map(({ group }) => group)]),
      suggestions(
        "circuits",
        adopted.map(({ circuit }) => circuit),
      ),
    );
  }

  /** @param {Plug} plug */
  function item(plug) {
    const settle = (/** @type {boolean} */ off) => () => attempt(() => post("found/settle", { ...plug, off }));
    const pressed = plug.pressed_at && t("found.pressed", { time: when(plug.pressed_at.slice(0, 16), site.now) });
    return h(
      "div.item.plug",
      { key: JSON.stringify([plug.profile, plug.topic, plug.channel]) },
      h(
        "div.grow",
        {},
        h("b", {}, plug.topic),
        h("small", {}, [kindOf(plug), !plug.online && t("reported.offline"), pressed].filter(Boolean).join(" · ")),
      ),
      button("adopt", null, t("found.add"), () => askName(plug)),
      plug.left_on &&
        h(
          "div.notice.warn",
          { key: "on" },
          h("span.grow", {}, t("found.leftOn")),
          h(
            "div.actions",
            {},
            button("off", "off", t("found.off"), settle(true)),
            button("foreign", null, t("found.foreign"), settle(false)),
          ),
        ),
    );
  }

  /** @param {Listing} listing */
  function draw({ plugs, full }) {
    const done = adopted.length > 0 && h("p.count", {}, t("found.count", { n: adopted.length }));
    patch(prompt, plugs.length > 0 ? empty("off", t("found.press"), t("found.pressText"), done) : empty("search", t("found.none"), t("found.noneText"), done));
    patch(
      list,
      plugs.length > 0 && h("h2", { key: "count" }, t("found.waiting", { n: plugs.filter(({ online }) => online).length })),
      plugs.length > 0 && h("div.card.items", { key: "plugs" }, plugs.slice(0, LISTED).map(item)),
      (full || plugs.length > LISTED) && h("p.muted", { key: "more" }, t("found.more")),
    );
  }

  async function refresh() {
    /** @type {Listing} */
    const listing = await poll("found/wait");
    draw(listing);
    if (list.isConnected && document.querySelector("dialog")) return; // a press meanwhile waits for its turn
    const pressed = listing.plugs.filter((plug) => plug.pressed_at && !seen.has(pressOf(plug)));
    for (const plug of pressed) seen.add(pressOf(plug));
    if (!list.isConnected) return; // as when the page opens, so earlier presses ask nothing
    if (pressed.length === 1) askName(pressed[0]);
    else if (pressed.length > 1) toast(t("found.several"), true);
  }

  await refresh();
  const title = t("found.title");
  return { title, refresh, element: h("div.stack.narrow.found", {}, heading({ title, subtitle: "", back: link("") }), prompt, list) };
}
