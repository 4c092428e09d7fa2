// Adding a device, changing its details, and deleting it.

import { get, link, Refusal, send } from "./api.js";
import { affected } from "./deleting.js";
import { ofMoving } from "./effects.js";
import { ask, checkName, field, input, select, suggestions } from "./forms.js";
import { announce } from "./outcome.js";
import { backTo } from "./parts.js";
import { h } from "./shared/dom.js";
import { t } from "./shared/words.js";
import { detailsOf, deviceSender } from "./targets.js";

function readNumber(text, key) {
  const number = Number(text.normalize("NFKC"));
  if (!Number.isFinite(number)) throw new Refusal(t("error.number"), key);
  return number;
}

const detailsBasis = (device) => [
  detailsOf(device),
  device.own_hours,
  device.own_calendars,
  device.schedule?.calendars,
];

async function create(verb, payload) {
  try {
    return await send(verb, { ...payload, if_absent: true });
  } catch (error) {
    throw error.field === "if_match" ? new Refusal(t("error.taken"), "device") : error;
  }
}

/** Without a device that is shown, one is added. */
export async function editDetails(shown, done) {
  const stored = shown && detailsOf(shown);
  const submit = shown ? deviceSender(shown, detailsBasis) : create;
  const { groups, profiles } = await get("choices");
  const old = stored ?? { profile: "native" };
  const names = new Set([...profiles.map(({ name }) => name), old.profile]);
  const profile = select("profile", old.profile, [...names]);
  const topic = input("topic", old.topic);
  const topicField = field(t("field.topic"), topic, t("details.topicHint"));
  const channel = input("channel", old.channel, { inputmode: "numeric" });
  const channelField = field(t("field.channel"), channel, t("details.channelHint"));
  profile.onchange = () => {
    const chosen = profiles.find(({ name }) => name === profile.value);
    topicField.hidden = chosen?.needs_topic === false;
    channelField.hidden = chosen?.channels === false;
    topic.placeholder = chosen?.example ?? "";
  };
  profile.onchange();
  const group = input("group", old.group, { list: "groups" });
  const effect = h("p.notice.warn", { hidden: true, role: "status" });
  group.oninput = () => {
    effect.textContent = shown ? ofMoving(shown, group.value.trim()) : "";
    effect.hidden = !effect.textContent;
  };

  async function save(values) {
    const device = stored?.device ?? checkName(values.device, "device");
    for (const key of ["group", "circuit"]) if (values[key]) checkName(values[key], key);
    if (!topicField.hidden && !values.topic) throw new Refusal(t("error.required"), "topic");
    const typed = { ...values, topic: topicField.hidden ? "" : values.topic };
    typed.watts = readNumber(values.watts, "watts");
    typed.channel = channelField.hidden || !values.channel ? "" : readNumber(values.channel, "channel");
    const changed = Object.entries(typed).filter(([key, value]) => value !== (old[key] ?? ""));
    announce(t("saved"), await submit("device", { ...Object.fromEntries(changed), device }));
    if (stored) done();
    else if (form.isConnected) location.hash = link("device", { device });
  }

  const form = ask(
    { title: t(stored ? "details.edit" : "details.add"), submit: t(stored ? "save" : "details.add"), save },
    !stored && field(t("field.device"), input("device", "", { placeholder: "lobby-1" }), t("details.idHint")),
    field(t("field.name"), input("name", old.name, { maxlength: 200, autocapitalize: "sentences" })),
    h(
      "div.pair",
      {},
      field(t("field.group"), group),
      field(t("field.circuit"), input("circuit", old.circuit)),
      field(t("field.profile"), profile),
      field(t("details.watts"), input("watts", old.watts || "", { inputmode: "numeric", placeholder: "1500" })),
    ),
    effect,
    topicField,
    channelField,
    field(t("field.warmup"), input("warmup", old.warmup), t("details.warmupHint")),
    suggestions("groups", groups),
  );
}

export function askDelete(shown, name) {
  const submit = deviceSender(shown);
  async function save() {
    announce(t("deleted"), await submit("delete", { device: shown.why.status.device }));
    if (form.isConnected) location.hash = backTo("");
  }
  const form = ask(
    { title: t("delete.title", { name }), submit: t("delete"), danger: true, save },
    h("p", {}, t("details.deleteText")),
    affected({ device: shown.why.status.device }),
  );
}
