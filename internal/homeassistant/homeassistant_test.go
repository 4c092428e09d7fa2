package homeassistant

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

func announced(t *testing.T, d Discovery, id devices.ID, name string) (a announcement) {
	t.Helper()
	if err := json.Unmarshal(d.Advert(id, name), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestIDsAreAllowedAndDistinct(t *testing.T) {
	allowed := regexp.MustCompile(`^homeassistant/device/[a-zA-Z0-9_-]{1,64}/config$`)
	ids := []string{"a", "A", "a.b", "a:b", "a_b", "a-b", "b", "b_a", "a_b_a", "devices", "一楼", "二楼", strings.Repeat("水", devices.MaxNameLength)}
	seen := map[string]bool{}
	for _, site := range ids {
		for _, id := range ids {
			d := Discovery{Prefix: "homeassistant", Gateway: api.TopicsOf(site)}
			topic, a := d.Topic(devices.ID(id)), announced(t, d, devices.ID(id), "")
			if !allowed.MatchString(topic) {
				t.Errorf("%s at %s has the topic %q", id, site, topic)
			}
			names := append(a.Device.Identifiers, topic)
			for _, e := range a.Components {
				names = append(names, e.UniqueID)
			}
			for _, name := range names {
				if seen[name] {
					t.Errorf("%q is used twice", name)
				}
				seen[name] = true
			}
		}
	}
}

func TestANameIsOnlyTheDevicesName(t *testing.T) {
	const name = `大厅 "{{ 6*7 }}" {% raw %}`
	d := Discovery{Gateway: "tapwheel/site"}
	if got := announced(t, d, "lobby", name).Device.Name; got != name {
		t.Errorf("the name is %q", got)
	}
	if n := strings.Count(string(d.Advert("lobby", name)), "6*7"); n != 1 {
		t.Errorf("the name appears %d times", n)
	}
	if got := announced(t, d, "lobby", "").Device.Name; got != "lobby" {
		t.Errorf("with no name, it is called %q", got)
	}
}

func TestTheLongestOverrideAllowsForAClockThatLeads(t *testing.T) {
	for length, want := range map[time.Duration]string{2 * time.Hour: "(seconds=7200)", 24 * time.Hour: "(seconds=86340)"} {
		if got := announced(t, Discovery{Override: length}, "lobby", "").Components["switch"].CommandTemplate; !strings.Contains(got, want) {
			t.Errorf("%s: %s lacks %s", length, got, want)
		}
	}
}
