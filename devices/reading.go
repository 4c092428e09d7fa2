package devices

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

// maxReport is far above any real report. A longer message says nothing.
const maxReport = 64 << 10

// Reading is what one message says. The zero value says nothing.
type Reading struct {
	State            State
	Presence, Bridge Presence
	Fault            string // its cause
	Power, Energy    Amount // in W and kWh
	Mover            Mover
	Restarted        bool
	Uptime           time.Duration // 0 if unknown
	Timer            TimerReading
	Settings         SettingsReading
}

// Mover is what a device says made its last switching.
type Mover uint8

// The movers.
const (
	UnknownMover Mover = iota
	Person
	// Itself is the device's timer, its start, or a protection that lets go again.
	Itself
)

// Amount is a number that may be unknown. In JSON it is then null.
type Amount struct {
	Value float64
	Known bool
}

// MarshalJSON writes the number or null.
func (a Amount) MarshalJSON() ([]byte, error) {
	if !a.Known {
		return []byte("null"), nil
	}
	return json.Marshal(a.Value)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (a *Amount) UnmarshalJSON(data []byte) error {
	*a = Amount{Known: string(data) != "null"}
	return json.Unmarshal(data, &a.Value)
}

// String words a reading as a sample's "means" does.
func (r Reading) String() string {
	var parts []string
	say := func(said bool, text string) {
		if said {
			parts = append(parts, text)
		}
	}
	say(r.State != None, r.State.String())
	say(r.Presence != Unannounced, r.Presence.String())
	say(r.Bridge != Unannounced, "bridge "+r.Bridge.String())
	say(r.Fault != "", "fault")
	say(r.Power.Known, strconv.FormatFloat(r.Power.Value, 'f', -1, 64)+" W")
	say(r.Energy.Known, strconv.FormatFloat(r.Energy.Value, 'f', -1, 64)+" kWh")
	say(r.Mover == Person, "press")
	say(r.Mover == Itself, "no press")
	say(r.Restarted, "restart")
	say(r.Uptime > 0, fmt.Sprintf("up %.0f s", r.Uptime.Seconds()))
	say(r.Timer.seconds > 0, fmt.Sprintf("timer %.0f s", r.Timer.seconds))
	say(r.Timer.until != 0, "timer until")
	say(r.Timer.Cleared, "timer cleared")
	say(r.Timer.Stored, "timer stored")
	say(r.Settings.Right != 0, "setting right")
	say(r.Settings.Wrong != 0, "setting wrong")
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

// units gives each unit's size in W or kWh.
var units = map[string]struct {
	isEnergy bool
	size     float64
}{
	"mW": {false, 1e-3}, "W": {false, 1}, "kW": {false, 1e3},
	"Wmin": {true, 1.0 / 60_000}, "Wh": {true, 1e-3}, "kWh": {true, 1},
}

// Source is one of the topics on which a profile's devices speak.
type Source struct {
	profile *Profile
	topic   pattern
	reads   []read
	// each reads a bridge's message, which names the devices that it is about.
	each func(payload []byte) map[string]Reading
	// whole says that such a message names every device that the bridge has.
	whole bool
}

type read struct {
	name string
	ReadSpec
	setting *Setting
	offset  float64 // of the profile's timer
}

// FromRoot says the topic is shared by all devices with one root.
func (s *Source) FromRoot() bool { return s.topic.variable == varRoot }

// Read makes sense of a payload. What it does not know means nothing, never off.
func (s *Source) Read(payload []byte) (reading Reading) {
	if len(payload) > maxReport {
		return reading
	}
	document := parseDocument(payload)
	for i := range s.reads {
		r := &s.reads[i]
		if !r.appliesTo(document) {
			continue
		}
		// The first key that has a value counts.
		for _, key := range r.Keys {
			found := false
			for word := range wordsOf(descend(document, key)) {
				found = true
				r.interpret(word, &reading)
			}
			if found {
				break
			}
		}
	}
	return reading
}

func (r *read) appliesTo(document gjson.Result) bool {
	return !slices.ContainsFunc(r.OnlyWith, func(condition string) bool {
		key, want, compares := strings.Cut(condition, "=")
		value := descend(document, key)
		return value.Type == gjson.Null || (compares && !strings.EqualFold(value.String(), want))
	})
}

func (r *read) isTooHigh(word string) bool {
	if r.FaultAbove == 0 {
		return false
	}
	number, err := strconv.ParseFloat(word, 64)
	return err == nil && number > float64(r.FaultAbove)
}

func (r *read) interpret(word string, into *Reading) {
	presence := &into.Presence
	if r.Bridge {
		presence = &into.Bridge
	}
	switch {
	case hasWord(r.On, word):
		into.State = On
	case hasWord(r.Off, word):
		into.State = Off
	}
	switch {
	case hasWord(r.Online, word):
		*presence = Online
	case hasWord(r.Offline, word):
		*presence = Offline
	}
	switch {
	case hasWord(r.NotAPress, word):
		into.Mover = Itself
	case hasWord(r.Press, word) && into.Mover != Itself:
		into.Mover = Person
	}
	into.Restarted = into.Restarted || r.Restart
	if r.Uptime {
		if seconds, err := strconv.ParseFloat(word, 64); err == nil && seconds > 0 && seconds < 1e9 {
			into.Uptime = time.Duration(seconds) * time.Second
		}
	}
	r.interpretTimer(word, &into.Timer)
	if r.setting != nil {
		r.setting.interpret(word, &into.Settings)
	}
	if (r.FaultIfPresent && !hasWord(r.NoFault, word)) || hasWord(r.Fault, word) || r.isTooHigh(word) {
		if into.Fault = r.name; word != r.name {
			into.Fault += " = " + plainLine(word)
		}
	}
	if unit, measures := units[r.Unit]; measures {
		number, err := strconv.ParseFloat(word, 64)
		// The range also shuts out NaN and infinity.
		if amount := (Amount{math.Round(number*unit.size*1e4) / 1e4, true}); err == nil && amount.Value >= 0 && amount.Value < 1e9 {
			if unit.isEnergy {
				into.Energy = amount
			} else {
				into.Power = amount
			}
		}
	}
}

// plainLine cuts a device's own text down to what fits in an alert.
func plainLine(text string) string {
	return fmt.Sprintf("%.80s", strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }), " "))
}

func hasWord(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}
