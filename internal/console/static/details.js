// Adding a device, changing its details, and deleting it.

import { get, link, Refusal, send } from "./api.js";
import { ask, checkName, field, input, select } from "./forms.js";
import { toast } from "./parts.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";

function readWatts(text) {
  const watts = Number(text.normalize("NFKC"));
  if (!Number.isFinite(watts)) throw new Refusal(t("error.number"), "watts");
  return watts;
}

/** stored has the keys of the "device" request. Without it, a device is added. */
export async function editDetails(stored, done) {
  const { groups, profiles } = await get("choices");
  const old = stored ?? { profile: "native" };
  const names = new Set([...profiles.map(({ name }) => name), old.profile]);
  const profile = select(
    "profile",
    old.profile,
    [...names].map((name) => [name, name]),
  );
  const topic = input("topic", old.topic);
  const topicField = field(t("field.topic"), topic, t("details.topicHint"));
  profile.onchange = () => {
    const chosen = profiles.find(({ name }) => name === profile.value);
    topicField.hidden = chosen?.needs_topic === false;
    topic.placeholder = chosen?.example ?? "";
  };
  profile.onchange();

  async function save(values) {
    const device = stored?.device ?? checkName(values.device, "device");
    for (const key of ["group", "circuit"]) if (values[key]) checkName(values[key], key);
    if (!topicField.hidden && !values.topic) throw new Refusal(t("error.required"), "topic");
    // The same request changes a device, so a mistyped id would overwrite another.
    if (!stored && (await get("device", { device }))) throw new Refusal(t("error.taken"), "device");
    const typed = { ...values, topic: topicField.hidden ? "" : values.topic, watts: readWatts(values.watts) };
    const changed = Object.entries(typed).filter(([key, value]) => value !== (old[key] ?? ""));
    await send("device", { ...Object.fromEntries(changed), device });
    toast(t("saved"));
    if (stored) done();
    else location.hash = link("device", { device });
  }

  ask(
    { title: t(stored ? "details.edit" : "details.add"), submit: t(stored ? "save" : "details.add"), save },
    !stored && field(t("field.device"), input("device", "", { placeholder: "lobby-1" }), t("details.idHint")),
    field(t("field.name"), input("name", old.name, { maxlength: 200, autocapitalize: "sentences" })),
    h(
      "div.pair",
      {},
      field(t("field.group"), input("group", old.group, { list: "groups" })),
      field(t("field.circuit"), input("circuit", old.circuit)),
      field(t("field.profile"), profile),
      field(t("details.watts"), input("watts", old.watts || "", { inputmode: "numeric", placeholder: "1500" })),
    ),
    topicField,
    h(
      "datalist",
      { id: "groups" },
      groups.map((value) => h("option", { value })),
    ),
  );
}

export function askDelete(device, name) {
  async function save() {
    await send("delete", { device });
    toast(t("deleted"));
    location.hash = link("");
  }
  ask(
    { title: t("delete.title", { name }), submit: t("delete"), danger: true, save },
    h("p", {}, t("details.deleteText")),
  );
}
