package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

const discoveryOn = "\n[home_assistant]\ndiscovery = true\n"

// discovered is what these tests read of an announcement.
type discovered struct {
	Device            struct{ Name string }
	AvailabilityTopic string `json:"availability_topic"`
	Components        map[string]struct {
		StateTopic         string `json:"state_topic"`
		AttributesTopic    string `json:"json_attributes_topic"`
		AttributesTemplate string `json:"json_attributes_template"`
		CommandTopic       string `json:"command_topic"`
		CommandTemplate    string `json:"command_template"`
		PayloadOn          string `json:"payload_on"`
		PayloadOff         string `json:"payload_off"`
		PayloadPress       string `json:"payload_press"`
	}
}

var untilExpression = regexp.MustCompile(`\{\{ \(utcnow\(\) \+ timedelta\(seconds=(\d+)\)\)\.isoformat\(timespec='seconds'\) }}`)

var unlessOff = regexp.MustCompile(`\{% if value != 'off' %}(.*?)\{% endif %}`)

// press sends what an entity's templates would give at an instant, with a status as the last that it got.
func (d discovered) press(back *backEnd, entity, value string, shown mqtttest.Received, at time.Time) api.Reply {
	back.t.Helper()
	e := d.Components[entity]
	until := untilExpression.FindStringSubmatch(e.CommandTemplate)
	if until == nil {
		back.t.Fatalf("no until in %q", e.CommandTemplate)
	}
	length, _ := time.ParseDuration(until[1] + "s")
	if e.AttributesTopic != shown.Topic {
		back.t.Fatalf("%s takes its attributes from %q", entity, e.AttributesTopic)
	}
	etag := decode[api.DeviceStatus](back.t, shown.Payload).ETag
	attributes := decode[map[string]string](back.t, strings.ReplaceAll(e.AttributesTemplate, "{{ value_json.etag }}", string(etag)))
	conditional := "$1"
	if value == "off" {
		conditional = ""
	}
	back.Publish(e.CommandTopic, strings.NewReplacer(
		"{{ this.attributes.etag }}", attributes["etag"],
		"{{ value }}", value, until[0], at.UTC().Add(length).Format("2006-01-02T15:04:05-07:00"),
	).Replace(unlessOff.ReplaceAllString(e.CommandTemplate, conditional)))
	return decode[api.Reply](back.t, back.replies.Next().Payload)
}

func (b *box) addToConfiguration(text string) {
	b.t.Helper()
	old, err := os.ReadFile(filepath.Join(b.dir, "config.toml"))
	if err != nil {
		b.t.Fatal(err)
	}
	b.write("config.toml", string(old)+text)
}

// watchRetainedTopics keeps announcements and devices' statuses in their order.
func watchRetainedTopics(b *box) func() mqtttest.Received {
	all := mqtttest.Connect(b.t, b.brokerURL).Subscribe("+/+/+/#")
	return func() mqtttest.Received {
		b.t.Helper()
		return all.Until(func(m mqtttest.Received) bool {
			return strings.HasSuffix(m.Topic, "/config") || strings.Contains(m.Topic, "/devices/") && strings.HasSuffix(m.Topic, "/status")
		})
	}
}

func TestHomeAssistantSwitchMakesOverrides(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		const id = "一楼.a:1"
		b.addToConfiguration(discoveryOn + "override = '30m'\n")
		b.start()
		back, lobby := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, id)
		announcements := back.Subscribe("homeassistant/device/+/config")
		back.apply("device", `{"device":"`+id+`"}`)
		d := decode[discovered](t, announcements.Next().Payload)
		toggle, auto := d.Components["switch"], d.Components["auto"].PayloadPress
		statuses := back.Subscribe(toggle.StateTopic)
		if d.AvailabilityTopic != prefix+"/status" {
			t.Errorf("availability is on %q", d.AvailabilityTopic)
		}

		var shown mqtttest.Received
		catchUp := func() {
			if latest := saying(`"etag":"` + string(b.statusOf(id).ETag) + `"`); !latest(shown) {
				shown = statuses.Until(latest)
			}
		}
		presses := map[string]string{"switch": toggle.PayloadOn, "auto": auto}

		now := time.Now()
		catchUp()
		if reply := d.press(back, "switch", toggle.PayloadOn, shown, now); !reply.OK || reply.Until.Unix() != now.Add(30*time.Minute).Unix() {
			t.Fatalf("on: %v, %+v", reply.Error, reply.Outcome)
		}
		lobby.await(devices.On)
		statuses.Until(saying(`"reason":"override","reported":"on"`))
		if reply := d.press(back, "switch", toggle.PayloadOff, shown, now); !reply.OK {
			t.Fatalf("off, with an old status: %v", reply.Error)
		}
		lobby.await(devices.Off)
		catchUp()
		for entity, value := range presses {
			if reply := d.press(back, entity, value, shown, now.Add(-time.Hour)); reply.OK || reply.Error.Code != api.CodeExpired {
				t.Errorf("%s, an hour late: %+v", value, reply)
			}
		}

		for entity, value := range presses {
			b.cli("off", id, "--for", "3d")
			if reply := d.press(back, entity, value, shown, now); reply.OK || reply.Error.Code != api.CodeConflict {
				t.Errorf("%s, pressed before an off on site: %+v", value, reply)
			}
			catchUp()
			if reply := d.press(back, entity, value, shown, now); !reply.OK || reply.Status.Wanted == devices.Off && reply.Status.Reason == devices.ReasonOverride {
				t.Errorf("%s, pressed after an off on site: %+v", value, reply)
			}
		}

		back.apply("lock", `{"device":"`+id+`","locked":true}`)
		catchUp()
		if reply := d.press(back, "switch", toggle.PayloadOn, shown, now); reply.OK || reply.Error.Code != api.CodeLocked {
			t.Errorf("on while locked: %+v", reply)
		}
	})
}

func TestAnnouncementsFollowTheDevice(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.addToConfiguration(discoveryOn)
		b.start()
		back, next := connectBackEnd(t, b.brokerURL), watchRetainedTopics(b)
		// The embedded broker is sent a topic's latest message again after a subscription, so only Mosquitto shows a needless one.
		repeats, latest := strings.HasSuffix(t.Name(), "/embedded"), map[string]string{}
		var topic string
		for _, step := range []struct{ verb, payload, want string }{
			{"device", `{"device":"lobby"}`, "lobby, status"},
			{"device", `{"device":"lobby","group":"hall"}`, "status"},
			{"device", `{"device":"lobby","name":"{{ 大厅 }}"}`, "{{ 大厅 }}, status"},
			{"sync", `{}`, "{{ 大厅 }}, status"},
			{"delete", `{"device":"lobby"}`, "cleared, cleared status"},
			{"device", `{"device":"lobby"}`, "lobby, status"},
		} {
			back.apply(step.verb, step.payload)
			var got []string
			for len(got) == 0 || !strings.HasSuffix(got[len(got)-1], "status") {
				m := next()
				owedAgain := step.verb == "sync" && (m.Topic == topic) == (len(got) == 0)
				if was, seen := latest[m.Topic]; repeats && seen && was == m.Payload && !owedAgain {
					continue
				}
				switch latest[m.Topic] = m.Payload; {
				case strings.HasSuffix(m.Topic, "/status") && m.Payload == "":
					got = append(got, "cleared status")
				case strings.HasSuffix(m.Topic, "/status"):
					if step.verb != "delete" { // one may go out while the deletion is being stored
						got = append(got, "status")
					}
				case m.Payload == "" && m.Topic == topic:
					got = append(got, "cleared")
				default:
					topic, got = m.Topic, append(got, decode[discovered](t, m.Payload).Device.Name)
				}
			}
			if strings.Join(got, ", ") != step.want {
				t.Fatalf("%s %s: got %q, want %s", step.verb, step.payload, got, step.want)
			}
		}
		// The embedded broker stores it a moment late, and until then the gateway repeats it live.
		for tries := 1; !back.Subscribe(topic).Next().Retained; tries++ {
			if tries == 20 {
				t.Fatal("the announcement is not retained")
			}
		}
	})
}

func TestNothingIsAnnouncedByDefault(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	back, next := connectBackEnd(t, b.brokerURL), watchRetainedTopics(b)
	back.apply("device", `{"device":"lobby"}`)
	back.apply("delete", `{"device":"lobby"}`)
	for m := next(); m.Payload != "" || !strings.HasPrefix(m.Topic, prefix); m = next() {
		if !strings.HasPrefix(m.Topic, prefix) {
			t.Fatalf("announced on %s", m.Topic)
		}
	}
}

func TestHomeAssistantSectionIsChecked(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	for line, words := range map[string]string{
		`prefix = ""`: "topic levels", `prefix = "ha/"`: "topic levels", `prefix = "#"`: "topic levels", `prefix = "tapwheel/site"`: "own topics",
		`override = "25h"`: "1m to 24h", `override = "5s"`: "1m to 24h",
	} {
		b.configure(discoveryOn + line)
		b.refuses(words, "check")
	}
}

func TestDiscoveryWithLoginsAtTheEmbeddedBroker(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	for name, flag := range map[string]string{"backend": "--role=backend", "lobby": "--shared"} {
		cmd := b.command("password", name, flag)
		cmd.Stdin = strings.NewReader(loginPasswords[name])
		section, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		b.addToConfiguration(string(section))
	}
	b.addToConfiguration(discoveryOn + "prefix = 'home/ha'\n")
	onlyTheGatewayAnnounces(b, "home/ha")
}

func TestDiscoveryWithTheACLThatSetupWrites(t *testing.T) {
	t.Parallel()
	onlyTheGatewayAnnounces(movedToMosquitto(t, discoveryOn+"prefix = 'home/ha'\n"), "home/ha")
}

func onlyTheGatewayAnnounces(b *box, discovery string) {
	t := b.t
	b.start()
	connect := func(name string) *mqtttest.Client {
		return mqtttest.ConnectAs(t, b.brokerURL, mqtttest.Login{Username: name, Password: loginPasswords[name]})
	}
	office, lobby := connect("backend"), connect("lobby")
	back := &backEnd{Client: office, t: t, replies: office.Subscribe(prefix + "/reply")}
	office.Subscribe(prefix + "/status").Until(saying(`"online":true`))
	announcements, births := office.Subscribe(discovery+"/device/+/config"), office.Subscribe(discovery+"/status")

	lobby.Publish(discovery+"/status", "forged")
	for _, client := range []*mqtttest.Client{lobby, office} {
		client.PublishRetained(discovery+"/device/other/config", "forged")
	}
	office.Publish(discovery+"/status", "online")
	if m := births.Next(); m.Payload != "online" {
		t.Errorf("the birth is %q", m.Payload)
	}
	back.apply("device", `{"device":"lobby"}`)
	if m := announcements.Next(); decode[discovered](t, m.Payload).Device.Name != "lobby" {
		t.Errorf("announced %s", m.Payload)
	}
}
