package devices

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
)

func loadVendor(text string) (*Profile, error) {
	var own map[string]Spec
	if _, err := toml.Decode("[acme]\n"+text, &own); err != nil {
		return nil, err
	}
	profiles, err := LoadProfiles("tapwheel/site", own)
	return profiles["acme"], err
}

func TestSeqRisesWithEachMessageAndAcrossRestarts(t *testing.T) {
	p, err := loadVendor("extends = 'tasmota'\non = '{seq} {seq} {unix}'")
	if err != nil {
		t.Fatal(err)
	}
	var running, restarted Sequence
	for _, c := range []struct {
		seq  *Sequence
		unix int64
		want string
	}{
		{&running, 1000, "1000 1000 1000"}, {&running, 1000, "1001 1001 1000"},
		{&running, 500, "1002 1002 500"}, {&restarted, 1005, "1005 1005 1005"},
	} {
		if got := string(p.Payload(&Command{State: On, At: time.Unix(c.unix, 0), Seq: c.seq})); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestExtendsChangesOnlyWhatIsWritten(t *testing.T) {
	for name, profile := range builtIn(t) {
		want := profile.Spec
		want.Samples = nil
		if p, err := loadVendor("extends = '" + string(name) + "'"); err != nil || !reflect.DeepEqual(p.Spec, want) {
			t.Errorf("%s is not extended as it is: %v", name, err)
		}
	}
	p, err := loadVendor("extends = 'tasmota'\nwithout = 'settings.report_power'\nreports_at_start = false\nTimer.Longest = '2h'\nreads.timer.keys = 'left'")
	if err != nil {
		t.Fatal(err)
	}
	_, reportsPower := p.Spec.Settings["report_power"]
	if read := p.Spec.Reads["timer"]; reportsPower || p.Spec.ReportsAtStart || p.Timer.Longest != 2*time.Hour || !p.Timer.Stored || read.Keys[0] != "left" || read.Timer != "left" {
		t.Errorf("got %+v", p.Spec)
	}
	for text, want := range map[string]string{
		"extends = 'sonoff'": `extends: "sonoff" is not built in`, "without = 'timer'": "without: needs extends",
		"extends = 'tasmota'\nwithout = 'on.x'":                `without: tasmota has no "on.x"`,
		"extends = 'tasmota'\nreads.timer.topics = 'stat/all'": "set sender_keys",
	} {
		if _, err := loadVendor(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSenderOnASharedTopic(t *testing.T) {
	p, err := loadVendor(`
		command_topic = "acme/{topic}"
		on = "1"
		off = "0"
		sender_keys = ["sn", "head.imei"]
		reads.state = {topics = "acme/up", keys = "heat", on = "1", off = "0"}
		samples.nameless = {topic = "acme/up", payload = '{"heat":1}', means = "nothing"}`)
	if err != nil {
		t.Fatal(err)
	}
	if filters := p.ShapeOf("a/b").Filters(); !reflect.DeepEqual(filters, []string{"acme/up"}) {
		t.Errorf("it subscribes to %q", filters)
	}
	for payload, want := range map[string]string{
		`{"sn":"A17"}`: "A17", `{"head":{"imei":86123456789012345678}}`: "86123456789012345678",
		`{"sn":["A17"]}`: "", `A17`: "", `{"sn":"up"}`: "",
	} {
		if got := p.sources[0].Sender([]byte(payload)); got != want {
			t.Errorf("%s: got %q, want %q", payload, got, want)
		}
	}
}
