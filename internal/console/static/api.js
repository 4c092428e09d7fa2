// Talks to the gateway.

import { has, languageHeader, t } from "./shared/words.js";
import { waitFor } from "./waiting.js";

/** A request that was turned down, or that got no answer. field is as the API names it. */
export class Refusal extends Error {
  constructor(message, field = "", code = "") {
    super(message);
    this.field = field;
    this.code = code;
  }
}

/** Leaves out empty values. */
export function withQuery(path, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  return query ? `${path}?${query}` : path;
}

export const link = (screen, values) => withQuery(`#/${screen}`, values);

async function call(url, seconds, options) {
  let response, text;
  try {
    const headers = { ...options?.headers, ...languageHeader };
    response = await fetch(url, { ...options, headers, signal: AbortSignal.timeout(seconds * 1000) });
    text = await response.text();
  } catch {
    throw new Refusal(t("error.unreachable"), "", "unreachable");
  }
  if (response.status === 401) throw new Refusal(t("error.signedOut"), "", "signed_out");
  const body = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok) return body;
  if (!body?.error) throw new Refusal(t("error.status", { status: String(response.status) }), "", "unreachable");
  const { code, field, message } = body.error;
  const key = body.held ? "refusal.held" : `refusal.${code}`;
  throw new Refusal(has(key) ? t(key, { message: message[0].toUpperCase() + message.slice(1) }) : message, field, code);
}

const json = (payload) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(payload),
});

/** Gives null for what does not exist. */
export async function get(name, values, seconds = 8) {
  try {
    return await call(withQuery(`/console/${name}`, values), seconds);
  } catch (error) {
    if (error.code === "not_found") return null;
    throw error;
  }
}

export const poll = (name) => call(`/console/${name}`, 8, { method: "POST" });

export const preview = (payload, from) => call(withQuery("/console/preview", { from }), 30, json(payload));
export const ofDelete = (payload) => call("/console/deleting", 30, json(payload));

/** A change that gets no answer has not failed: the gateway may have it, or get it yet. */
async function write(url, options) {
  try {
    return await waitFor(call(url, 300, options));
  } catch (error) {
    throw error.code === "unreachable" ? new Refusal(t("error.unanswered"), "", "unanswered") : error;
  }
}

export const send = (verb, payload) => write(`/api/v1/${verb}`, json(payload));

export const post = (name, payload) => write(`/console/${name}`, json(payload));

export function upload(name, values, body) {
  const [url, options] = [withQuery(`/console/upload/${name}`, values), { method: "POST", body }];
  return values.apply === false || values.dry_run ? call(url, 300, options) : write(url, options);
}

export async function signOut() {
  await call("/signout", 8, { method: "POST" });
  location.assign("/signin");
}

/** Gives a function that loads and then shows, unless a later call of it has begun. */
export function latest(load, show) {
  let calls = 0;
  return async () => {
    const mine = ++calls;
    const data = await load();
    if (mine === calls) show(data);
  };
}
