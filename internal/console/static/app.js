// Chooses the screen from the address, and keeps it and the frame up to date.
//
// A screen is an async function of the address's query. It gives {title, element},
// and may add refresh(), called about once a second, and unsaved().

import { forgetMe, isAdmin, loadMe } from "./access.js";
import { get, link, Refusal } from "./api.js";
import { calendarScreen, calendarsScreen } from "./calendars.js";
import { circuitsScreen } from "./circuits.js";
import { deviceScreen } from "./device.js";
import { foundScreen } from "./found.js";
import { groupsScreen } from "./groups.js";
import { icon } from "./icons.js";
import { overviewScreen } from "./overview.js";
import { empty, float } from "./parts.js";
import { adminsOnlyScreen, leave, peopleScreen } from "./people.js";
import { reportsScreen } from "./reports.js";
import { scheduleScreen } from "./schedule.js";
import { h, patch } from "./shared/dom.js";
import { number, t } from "./shared/words.js";
import { sheetScreen } from "./sheet.js";
import { alertCount, site } from "./site.js";
import { dateText, minuteOf } from "./time.js";

const screens = new Map([
  ["", overviewScreen],
  ["device", deviceScreen],
  ["found", foundScreen],
  ["groups", groupsScreen],
  ["circuits", circuitsScreen],
  ["schedule", scheduleScreen],
  ["calendars", calendarsScreen],
  ["calendar", calendarScreen],
  ["reports", reportsScreen],
  ["sheet", sheetScreen],
  ["people", peopleScreen],
]);
const adminScreens = new Set(["found", "schedule", "people"]);
const tabs = {
  devices: "",
  groups: "groups",
  circuits: "circuits",
  calendars: "calendars",
  reports: "reports",
  sheet: "sheet",
};

const main = document.getElementById("screen");
let screen = null; // null until the address's screen has loaded
let shownHash = "";
let visits = 0;
// How far each list was scrolled when it was left, by its address. The browser cannot restore that, as a list loads later.
const places = new Map();
const LIST = /^#\/(groups|calendars|reports)?(\?|$)/;
history.scrollRestoration = "manual";

function route() {
  const [, name = "", query] = location.hash.match(/^#\/([a-z]*)\??(.*)/) ?? [];
  return { name, query: Object.fromEntries(new URLSearchParams(query)) };
}

function currentTab() {
  const { name, query } = route();
  if (name === "people") return null;
  if (name === "circuits") return name;
  if (name === "schedule" && query.group) return "groups";
  return { groups: "groups", calendars: "calendars", calendar: "calendars", reports: "reports", sheet: "sheet" }[name] ?? "devices";
}

function drawTop() {
  const alerts = alertCount();
  const tab = ([name, path]) =>
    h(
      "a",
      { href: link(path), "aria-current": name === currentTab() ? "page" : null },
      icon(name),
      h("span", {}, t(`tab.${name}`)),
      name === "devices" &&
        alerts > 0 &&
        h("span.badge", { role: "img", "aria-label": t("alerts.count", { n: alerts }) }, number(alerts)),
    );
  patch(
    document.getElementById("top"),
    h(
      "a.brand",
      { href: link("") },
      h("img", { src: "/static/shared/icon.svg", alt: "", width: 32, height: 32 }),
      h("span", {}, h("b", {}, "tapwheel"), h("small", {}, site.id)),
    ),
    h("nav", {}, Object.entries(tabs).map(tab)),
    h(
      "p.clock",
      { title: site.timezone },
      site.now && [h("b", {}, minuteOf(site.now)), h("small", {}, dateText(site.now))],
    ),
    isAdmin() &&
      h(
        "a.button.quiet.square",
        { id: "people", href: link("people"), "aria-label": t("people.title"), title: t("people.title") },
        icon("person"),
      ),
    h(
      "button.quiet.square",
      { key: "leave", "aria-label": t("signout"), title: t("signout"), onclick: leave },
      icon("leave"),
    ),
  );
}

function showTrouble(error) {
  if (error && !(error instanceof Refusal)) console.error(error);
  const signedOut = error?.code === "signed_out";
  if (signedOut) forgetMe();
  // With an edit under way, signing in happens in another tab, so that nothing typed is lost.
  if (signedOut && !screen?.unsaved?.() && !document.querySelector("dialog"))
    location.assign(`/signin${location.hash}`);
  const lost = error?.code === "unreachable";
  document.body.classList.toggle("stale", Boolean(error));
  patch(
    document.getElementById("unreachable"),
    error &&
      h(
        "p",
        {},
        icon(lost ? "offline" : "warning"),
        h(
          "span",
          {},
          h("b", {}, error.message),
          " ",
          signedOut && h("a", { href: "/signin", target: "_blank" }, t("signin.submit")),
          lost && site.now && t("error.stale", { time: minuteOf(site.now) }),
        ),
      ),
  );
}

async function open() {
  const visit = ++visits;
  const { name, query } = route();
  const opened = adminScreens.has(name) && !isAdmin() ? adminsOnlyScreen() : await screens.get(name)?.(query);
  if (visit !== visits) return;
  screen = opened ?? {
    title: t("missing.title"),
    element: empty(
      "search",
      t("missing.title"),
      t("missing.text"),
      h("a.button", { href: link("") }, t("tab.devices")),
    ),
  };
  shownHash = location.hash || link("");
  document.title = `${screen.title} · ${site.id} · tapwheel`;
  if (screen.element.matches("form")) float(null); // an earlier "Saved" would cover its buttons
  main.replaceChildren(screen.element);
  main.inert = false;
  scrollTo(0, places.get(shownHash) ?? 0);
  if (visit > 1) main.focus({ preventScroll: true });
}

let opening = null;

function navigate() {
  const mine = (opening = open()
    .catch(showTrouble)
    .finally(() => opening === mine && (opening = null)));
}

async function poll() {
  const began = performance.now();
  if (!document.hidden || !screen) {
    try {
      await loadMe();
      Object.assign(site, await get("site"));
      drawTop();
      if (screen) await screen.refresh?.();
      else if (!opening) await open();
      showTrouble(null);
    } catch (error) {
      showTrouble(error);
    }
  }
  // A gateway that is slow to answer is asked less often.
  setTimeout(poll, Math.min(5000, Math.max(1000, 5 * (performance.now() - began))));
}

addEventListener("hashchange", ({ oldURL }) => {
  if (screen?.unsaved?.() && !confirm(t("unsaved"))) return history.pushState(null, "", shownHash);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const left = new URL(oldURL).hash || link("");
  if (screen && LIST.test(left)) places.set(left, scrollY);
  screen = null;
  main.inert = true;
  drawTop();
  if (site.now) navigate();
});
addEventListener("beforeunload", (event) => screen?.unsaved?.() && event.preventDefault());
drawTop();
poll();
