package devices

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func builtIn(t testing.TB) Profiles {
	profiles, err := LoadProfiles("tapwheel/site", nil)
	if err != nil {
		t.Fatal(err)
	}
	return profiles
}

func readAs(p *Profile, topic, payload string) (r Reading) {
	for source := range p.Match(topic) {
		if r == (Reading{}) {
			r = source.Read([]byte(payload))
		}
	}
	return r
}

func TestUnknownPayloadsSayNothing(t *testing.T) {
	native := builtIn(t)[Native]
	for payload, want := range map[string]State{
		"on": On, " OFF\n": Off, `"on"`: On, `{"State":"ON"}`: On, `{"state":"off","rssi":-60}`: Off,
		"": None, "standby": None, "0": None, "{}": None, `{"state":null}`: None, `{"state":"off"`: None, "\xff": None,
		`{"State":"on","STATE":"off"}`: None, `{"state":"off","pad":"` + strings.Repeat("x", maxReport) + `"}`: None,
	} {
		if got := readAs(native, "tapwheel/site/devices/a/state", payload).State; got != want {
			t.Errorf("%.40q: got %v, want %v", payload, got, want)
		}
	}
}

func TestTopicsThatWouldDoHarmAreRefused(t *testing.T) {
	profiles := builtIn(t)
	for profile, topics := range map[ProfileName][]string{
		"tasmota":     {"", "tasmotas", "a/#", "+", `a"b`, `a\`, "a ", " a", "a\tb", "a\n", "a\x00", "\xff", "{at}", "a//b", "/a", strings.Repeat("a", 513)},
		"shelly2":     {"$SYS/a", "tapwheel/site/request", "tapwheel"},
		"zigbee2mqtt": {"lobby"},
		"esphome":     {"switch/relay"},
	} {
		for _, topic := range topics {
			if profiles[profile].CheckTopic(topic) == nil {
				t.Errorf("%s took %q", profile, topic)
			}
		}
		if example := profiles[profile].Spec.TopicExample; profiles[profile].CheckTopic(example) != nil {
			t.Errorf("%s refused its own example %q", profile, example)
		}
	}
}

func vendorSpec() Spec {
	return Spec{
		CommandTopic: "acme/{topic}/set", On: `{"sn":"{topic}"}`, OnUntil: `{"for":{seconds}}`, Off: "0",
		Reads: map[string]ReadSpec{"state": {Topics: []string{"acme/{topic}"}, On: []string{"1"}, Off: []string{"0"}}},
	}
}

func TestMistakesInAProfileNameTheirKey(t *testing.T) {
	read := func(r ReadSpec) func(*Spec) { return func(s *Spec) { s.Reads["x"] = r } }
	for key, spoil := range map[string]func(*Spec){
		"command_topic: \"acme/all\"":       func(s *Spec) { s.CommandTopic = "acme/all" },
		"command_topic: \"acme/d-{topic}\"": func(s *Spec) { s.CommandTopic = "acme/d-{topic}" },
		"command_topic: \"acme/+/x\"":       func(s *Spec) { s.CommandTopic = "acme/+/{topic}" },
		"on: on and off":                    func(s *Spec) { s.On, s.Off = "TOGGLE", "TOGGLE" },
		"off: {until}":                      func(s *Spec) { s.Off = "{until}" },
		"on: {seq1}":                        func(s *Spec) { s.On = `{"n":{seq1}}` },
		"on: { topic }":                     func(s *Spec) { s.On = "on { topic }" },
		"on: {序号}":                          func(s *Spec) { s.On = "on {序号}" },
		"on: {{topic}}":                     func(s *Spec) { s.On = `{"sn":"{{topic}}"}` },
		"on: ${topic}":                      func(s *Spec) { s.On = "on ${topic}" },
		"on: {seq:04d}":                     func(s *Spec) { s.On = "on {seq:04d}" },
		`on: "\u00a0\x01" would not`:        func(s *Spec) { s.On = "\u00a0\x01" },
		`on: "\u00aaU" would not`:           func(s *Spec) { s.On = "\u00aa\x55" },
		`off: "\\xA0" would not`:            func(s *Spec) { s.Off = `\xA0` },
		"command_topic: \"a b/{topic}\"":    func(s *Spec) { s.CommandTopic = "a b/{topic}" },
		"reads.x.keys: {topic}":             read(ReadSpec{Topics: []string{"a/{topic}"}, Keys: []string{"{topic}.w"}, Unit: "W"}),
		"reads.x.fault":                     read(ReadSpec{Topics: []string{"a/{topic}"}, Fault: []string{"\u00ff"}}),
		"timer.set: needs {seconds}":        func(s *Spec) { s.Timer = &TimerSpec{Topic: "acme/{topic}/t", Set: "900", Clear: "0"} },
		"timer.set: no read":                func(s *Spec) { s.Timer = &TimerSpec{Topic: "acme/{topic}/t", Set: "{seconds}", Clear: "0"} },
		"reads.x.timer":                     read(ReadSpec{Topics: []string{"a/{topic}"}, Timer: "soon"}),
		"settings.s.right":                  func(s *Spec) { s.Settings = map[string]SettingSpec{"s": {Topic: "acme/{topic}/c", Set: "0"}} },
		"channels.count":                    func(s *Spec) { s.Channels = &ChannelsSpec{} },
		"channels.on: {relay}":              func(s *Spec) { s.Channels = &ChannelsSpec{Count: 2, On: "on {relay}"} },
		"topic_pattern":                     func(s *Spec) { s.TopicPattern = "[" },
		"reads: none":                       func(s *Spec) { s.Reads = nil },
		"reads.x.topics: has the command":   read(ReadSpec{Topics: []string{"acme/{topic}/set"}, On: []string{"1"}}),
		"reads.x.unit":                      read(ReadSpec{Topics: []string{"a/{topic}"}, Unit: "BTU"}),
		"samples.s: is read as \"off\"":     func(s *Spec) { s.Samples = map[string]SampleSpec{"s": {Topic: "acme/1", Payload: "0", Means: "on"}} },
	} {
		spec := vendorSpec()
		spoil(&spec)
		if _, err := LoadProfiles("tapwheel/site", map[string]Spec{"acme": spec}); err == nil || !strings.HasPrefix(err.Error(), "profiles.acme."+key) {
			t.Errorf("got %v, want %s", err, key)
		}
	}
}

func TestTextIsSentAsWritten(t *testing.T) {
	for _, on := range []string{`{"a":{"b":1},"c":{}}`, "{relay:1}", "På", "Arrêt", `{"t":"95°"}`, "开", "\x01\x02", "ON\r\n"} {
		spec := vendorSpec()
		spec.On = on
		profiles, err := LoadProfiles("tapwheel/site", map[string]Spec{"acme": spec})
		if err != nil {
			t.Errorf("%q: %v", on, err)
		} else if got := string(profiles["acme"].Payload(&Command{State: On})); got != on {
			t.Errorf("%q went as %q", on, got)
		}
	}
}

func TestATopicMayHoldSpaces(t *testing.T) {
	zigbee, topic := builtIn(t)["zigbee2mqtt"], "zigbee2mqtt/Staff room"
	if err := zigbee.CheckTopic(topic); err != nil || readAs(zigbee, topic, `{"state":"ON"}`).State != On {
		t.Errorf("refused, or not heard: %v", err)
	}
}

// FuzzTopicStaysInItsPlace holds that an accepted topic comes back unchanged
// from a JSON payload and from the routing of a report.
func FuzzTopicStaysInItsPlace(f *testing.F) {
	profiles, err := LoadProfiles("tapwheel/site", map[string]Spec{"acme": vendorSpec()})
	if err != nil {
		f.Fatal(err)
	}
	p, now := profiles["acme"], time.Now()
	if got := string(p.Payload(&Command{State: On, At: now, Until: now.Add(time.Hour)})); got != `{"for":3600}` {
		f.Errorf("got %s", got)
	}
	f.Add("A17")
	f.Add("一楼/茶水间<&")
	f.Fuzz(func(t *testing.T, topic string) {
		if p.CheckTopic(topic) != nil {
			return
		}
		var sent struct{ SN string }
		if err := json.Unmarshal(p.Payload(&Command{State: On, Topic: topic}), &sent); err != nil || sent.SN != topic {
			t.Errorf("%q was sent as %q: %v", topic, sent.SN, err)
		}
		if readAs(p, "acme/"+topic, "1").State != On {
			t.Errorf("%q is not heard", topic)
		}
	})
}

func FuzzReadingsAreAlwaysPublishable(f *testing.F) {
	shelly := builtIn(f)["shelly2"]
	f.Add(`{"output":true,"apower":"NaN","aenergy":{"total":1e400},"errors":[["overtemp"]]}`)
	f.Fuzz(func(t *testing.T, payload string) {
		r := readAs(shelly, "a/status/switch:0", payload)
		if _, err := json.Marshal(Readings{r.Power, r.Energy}); err != nil || r.Power.Value < 0 {
			t.Errorf("got %+v: %v", r, err)
		}
	})
}
