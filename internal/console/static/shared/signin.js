// The sign-in page. A link with #token=TOKEN signs in by itself. One with
// #code=CODE works once, so it waits for a press: a preview may run this script.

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
const form = h("form.card.stack");

const enter = () => location.replace("/" + (location.hash.startsWith("#/") ? location.hash : ""));

const isSignedIn = () =>
  fetch("/signin/done")
    .then((response) => response.json())
    .catch(() => false);

/** Gives the answer's status, if there is an answer. */
async function signIn(secret) {
  problem.textContent = "";
  form.setAttribute("aria-busy", true);
  const body = new URLSearchParams({ token: secret.trim() });
  const response = await fetch("/signin", { method: "POST", body }).catch(() => null);
  if (!response?.ok) form.removeAttribute("aria-busy");
  return response?.status;
}

function showProblem(status, wrong) {
  problem.textContent = t({ 401: wrong, 429: "signin.wait", 503: "signin.unstored" }[status] ?? "error.unreachable");
}

async function useToken(text) {
  const status = await signIn(text);
  if (status === 204) return enter();
  showProblem(status, "signin.wrong");
  token.setAttribute("aria-invalid", true);
  token.select();
}

async function useCode(code) {
  const status = await signIn(code);
  // People come back by the link that they were sent.
  if (status === 204 || (status === 401 && (await isSignedIn()))) return enter();
  showProblem(status, "signin.spent");
}

function offer(submit, ...content) {
  problem.textContent = "";
  form.replaceChildren(...content);
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!form.hasAttribute("aria-busy")) submit();
  };
}

async function followAddress() {
  const linked = new URLSearchParams(location.hash.slice(1));
  const submit = h("button.primary", { type: "submit" }, t("signin.submit"));
  if (linked.has("code"))
    return offer(() => useCode(linked.get("code")), h("p", {}, t("signin.invited")), problem, submit);
  offer(
    () => useToken(token.value),
    h("div.field", {}, h("label", { for: "token" }, t("signin.token")), token, problem),
    submit,
    h("p.hint", {}, t("signin.askAdmin")),
    h("p.hint", {}, t("signin.hint"), " ", h("code", {}, "tapwheel token")),
  );
  token.focus();
  if (linked.has("token")) {
    history.replaceState(null, "", location.pathname);
    useToken(linked.get("token"));
  } else if (await isSignedIn()) enter();
}

document
  .querySelector("main")
  .append(
    h("img", { src: "/signin/icon.svg", alt: "", width: 56, height: 56 }),
    h("h1", {}, "tapwheel"),
    h("p.muted", {}, t("signin.tagline")),
    form,
  );
addEventListener("hashchange", followAddress);
followAddress();
