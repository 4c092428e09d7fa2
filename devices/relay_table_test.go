package devices

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// TestRelay plays steps a minute apart, and compares what the relay then knows.
func TestRelay(t *testing.T) {
	for script, want := range map[string]string{
		"want-on":                                  "wants on, due",
		"want-on send":                             "wants on, due, owed",
		"want-on send says-on":                     "wants on, confirmed, owed",
		"want-on send retained-on":                 "wants on, due, owed",
		"want-on says-on":                          "wants on, due",
		"want-on send says-on want-off send":       "wants off, due, owed",
		"want-on send want-off send says-off":      "wants off, confirmed",
		"want-on send says-on says-off":            "wants on, due, owed",
		"online want-on send says-on says-off":     "wants off, confirmed, pressed",
		"online want-off send says-off says-on":    "wants on, confirmed, owed, pressed",
		"online want-on send says-on retained-off": "wants on, due, owed",
		"want-on send says-on online":              "wants on, due, owed",
		"want-on send says-on reconnect":           "wants on, due, owed",
		"offline want-on send":                     "wants on, owed",
		"offline want-off send":                    "wants off, due",
	} {
		var r Relay
		var now time.Duration
		pressed, policy := false, &DefaultPolicy
		for step := range strings.FieldsSeq(script) {
			now += time.Minute
			verb, word, _ := strings.Cut(step, "-")
			switch state := StateOf(word == "on"); verb {
			case "want":
				r.Want(now, state, time.Time{})
			case "send":
				r.Sent(now, policy)
			case "says", "retained":
				pressed = r.Report(now, Report{State: state, Retained: verb == "retained"}, policy)
			case "online":
				r.Announce(now, Online, false, new(Profile), policy)
			case "offline":
				r.Announce(now, Offline, false, new(Profile), policy)
			case "reconnect":
				r.Reconnected(now)
			}
		}
		got := fmt.Sprint("wants ", r.Wanted())
		for i, holds := range []bool{r.Confirmed(), r.Due(now + time.Minute), r.Owed(), pressed} {
			if holds {
				got += ", " + []string{"confirmed", "due", "owed", "pressed"}[i]
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
