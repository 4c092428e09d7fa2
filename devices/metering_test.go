package devices

import (
	"strings"
	"testing"
)

func TestAMeterTableIsChecked(t *testing.T) {
	for want, meter := range map[string]MeterSpec{
		"meter.every":       {Every: "300"},
		"meter.lag":         {Lag: "1s"},
		"meter.query_topic": {Query: "power"},
		"meter.query":       {QueryTopic: "acme/{topic}/set", Query: "ON"},
	} {
		spec := Spec{
			CommandTopic: "acme/{topic}/set", On: "ON", Off: "OFF", Meter: meter,
			Reads: map[string]ReadSpec{"state": {Topics: Words{"acme/{topic}"}, On: Words{"ON"}, Off: Words{"OFF"}}},
		}
		if _, err := LoadProfiles("p", map[string]Spec{"acme": spec}); err == nil || !strings.Contains(err.Error(), want+":") {
			t.Errorf("%+v: got %v, want a refusal of %s", meter, err, want)
		}
	}
}
