// The page's words, in the first of the browser's languages that it has.

const preferred = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag)) ?? "en";
const chinese = /^zh/i.test(preferred);

/** Goes with every call, so that the gateway answers in the same language. */
export const languageHeader = { "Tapwheel-Language": chinese ? "zh" : "en" };
const words = await (await fetch("/signin/words.json", { headers: languageHeader })).json();

export const locale = chinese ? "zh-CN" : preferred;
document.documentElement.lang = locale;

export const has = (key) => Object.hasOwn(words, key);

export const number = (value, digits = 0) => value.toLocaleString(locale, { maximumFractionDigits: digits });

/** Fills in each {name} of a phrase. Where values.n is 1, "key.one" is used if there is one. */
export function t(key, values = {}) {
  if (!has(key)) console.error(`no words for ${key}`);
  const phrase = (values.n === 1 && words[`${key}.one`]) || (words[key] ?? key);
  return phrase.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name], 1) : (values[name] ?? ""),
  );
}
