package devices

import (
	"math"
	"strconv"

	"github.com/tapwheel/tapwheel/words"
)

// Details is what the device verb sets. Its JSON names are part of the database format.
type Details struct {
	Address
	Name    string      `json:"name,omitempty"`
	Group   GroupName   `json:"group,omitempty"`
	Circuit CircuitName `json:"circuit,omitempty"`
	Watts   int32       `json:"watts,omitempty"`
	Warmup  Warmup      `json:"warmup,omitzero"`
}

// Key names a detail in requests, flags, sheets and the catalogue's "detail.KEY".
type Key string

// The keys.
const (
	KeyName    Key = "name"
	KeyGroup   Key = "group"
	KeyCircuit Key = "circuit"
	KeyProfile Key = "profile"
	KeyTopic   Key = "topic"
	KeyChannel Key = "channel"
	KeyWatts   Key = "watts"
	KeyWarmup  Key = "warmup"
)

// Field is one detail as text, where "" is none.
type Field struct {
	Key Key
	// Help is for its flag.
	Help string
	// Number says that JSON gives it as one.
	Number bool
	Get    func(*Details) string
	Set    func(*Details, string) error
}

// Fields is every detail, in the order in which they are shown.
var Fields = []Field{
	textField(KeyName, "a `NAME` for people", func(d *Details) *string { return &d.Name }, CheckLabel),
	textField(KeyGroup, "the `GROUP` that it belongs to", func(d *Details) *GroupName { return &d.Group }, CheckName),
	textField(KeyCircuit, "its `CIRCUIT`, on which devices start one at a time", func(d *Details) *CircuitName { return &d.Circuit }, CheckName),
	textField(KeyProfile, "its `KIND`: native, tasmota, shelly1, shelly2, zigbee2mqtt, esphome, openbeken, or the site's own", func(d *Details) *ProfileName { return &d.Profile }, CheckName),
	textField(KeyTopic, "the `TOPIC` that is set on the plug", func(d *Details) *string { return &d.Topic }, nil), // its profile checks it
	{Key: KeyChannel, Help: "its relay, by `NUMBER` from 1, on a unit that has several", Number: true, Get: getChannel, Set: setChannel},
	{Key: KeyWatts, Help: "its rated power, in `WATTS`", Number: true, Get: getWatts, Set: setWatts},
	{
		Key: KeyWarmup, Help: "how long it takes to get hot, as a `DURATION` such as 40m (default learnt)",
		Get: func(d *Details) string { return d.Warmup.String() }, Set: func(d *Details, text string) error { return d.Warmup.UnmarshalText([]byte(text)) },
	},
}

func textField[T ~string](key Key, help string, of func(*Details) *T, check func(string) error) Field {
	return Field{Key: key, Help: help, Get: func(d *Details) string { return string(*of(d)) }, Set: func(d *Details, text string) (err error) {
		if text != "" && check != nil {
			err = check(text)
		}
		if err == nil {
			*of(d) = T(text)
		}
		return err
	}}
}

func getWatts(d *Details) string {
	if d.Watts == 0 {
		return ""
	}
	return strconv.Itoa(int(d.Watts))
}

func setWatts(d *Details, text string) error {
	watts, err := strconv.ParseFloat(text, 64)
	if inRange := err == nil && watts >= 0 && watts <= MaxWatts; !inRange && text != "" {
		return words.Say("json.watts", MaxWatts, text[:min(len(text), MaxNameLength)])
	}
	d.Watts = int32(math.Round(watts))
	return nil
}

// Patch changes the details whose keys it has, to texts that their fields accept.
type Patch map[Key]string
