// The sign-in page. A link with #token=TOKEN signs in by itself.

import { h } from "./dom.js";
import { t } from "./words.js";

const token = h("input", {
  id: "token",
  name: "token",
  type: "password",
  required: true,
  autocomplete: "current-password",
  "aria-describedby": "problem",
});
const problem = h("p.error", { id: "problem", role: "alert" });

async function signIn(text) {
  problem.textContent = "";
  const body = new URLSearchParams({ token: text.trim() });
  const response = await fetch("/signin", { method: "POST", body }).catch(() => null);
  if (response?.ok) return location.replace("/" + (location.hash.startsWith("#/") ? location.hash : ""));
  problem.textContent = t({ 401: "signin.wrong", 429: "signin.wait" }[response?.status] ?? "error.unreachable");
  token.setAttribute("aria-invalid", true);
  token.select();
}

function followLink() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked === null) return;
  history.replaceState(null, "", location.pathname);
  signIn(linked);
}

function onsubmit(event) {
  event.preventDefault();
  signIn(token.value);
}

document
  .querySelector("main")
  .append(
    h("img", { src: "/signin/icon.svg", alt: "", width: 56, height: 56 }),
    h("h1", {}, "tapwheel"),
    h("p.muted", {}, t("signin.tagline")),
    h(
      "form.card.stack",
      { onsubmit },
      h("div.field", {}, h("label", { for: "token" }, t("signin.token")), token, problem),
      h("button.primary", {}, t("signin.submit")),
      h("p.hint", {}, t("signin.hint"), " ", h("code", {}, "tapwheel token")),
    ),
  );
token.focus();
addEventListener("hashchange", followLink);
followLink();
