package rules

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const on, off, auto = devices.On, devices.Off, devices.None

// hour counts from a midnight.
func hour(n int) time.Time { return time.Date(2026, 9, 7, n, 0, 0, 0, time.UTC) }

// option changes the facts of a device that is on daily from 7 to 18.
type option func(*Facts)

func factsWith(options ...option) Facts {
	f := Facts{Clock: Clock{Trusted: true}, LongestHold: 2 * time.Hour}
	f.Timetable = schedule.Timetable{Zone: time.UTC, Windows: []schedule.Window{{Days: schedule.Daily, On: 7 * 3600, Off: 18 * 3600}}}
	for _, apply := range options {
		apply(&f)
	}
	return f
}

func locked(f *Facts)      { f.Lock = &store.Lock{} }
func faulted(f *Facts)     { f.Fault = &store.Fault{} }
func unscheduled(f *Facts) { f.Timetable = schedule.Timetable{} }
func untrusted(f *Facts)   { f.Clock = Clock{GraceEnd: hour(10)} }

func pressed(state devices.State, at int) option {
	return func(f *Facts) {
		f.Hold, _ = Press(*f, state, hour(at))
		f.Memory, _ = Expire(*f, hour(at))
	}
}

func span(state devices.State, from, until int, group devices.GroupName) store.Override {
	return store.Override{State: state, From: hour(from), Until: hour(until), Group: group}
}

func overridden(all ...store.Override) option {
	return func(f *Facts) { f.Overrides = store.OverridesOf(all) }
}

func describe(d Decision) string {
	if d.Recheck.IsZero() {
		return fmt.Sprint(d.State, " ", d.Reason)
	}
	return fmt.Sprint(d.State, " ", d.Reason, " to ", d.Recheck.Sub(hour(0)).Hours())
}

func TestDecide(t *testing.T) {
	for name, c := range map[string]struct {
		facts Facts
		at    int
		want  string
	}{
		"in a window":                       {factsWith(), 9, "on schedule to 18"},
		"at its end":                        {factsWith(), 18, "off schedule to 31"},
		"no schedule":                       {factsWith(unscheduled), 9, "none none"},
		"a lock outranks a fault":           {factsWith(locked, faulted), 9, "off lock"},
		"a fault outranks a press":          {factsWith(pressed(on, 5), faulted), 5, "off fault"},
		"a press on ends at the next edge":  {factsWith(pressed(on, 6)), 6, "on button to 7"},
		"or after two hours":                {factsWith(pressed(on, 19)), 19, "on button to 21"},
		"a press off lasts to the next on":  {factsWith(pressed(off, 9)), 12, "off button to 31"},
		"a press off outranks a booked on":  {factsWith(pressed(off, 9), overridden(span(on, 10, 12, ""))), 11, "off button to 31"},
		"a booked off ends a press on":      {factsWith(pressed(on, 19), overridden(span(off, 20, 22, "g"))), 20, "off override to 22"},
		"a booking ends nothing before":     {factsWith(overridden(span(on, 1, 6, ""), span(off, 3, 4, ""))), 2, "on override to 3"},
		"an on that it ended stays ended":   {factsWith(overridden(span(on, 1, 6, ""), span(off, 3, 4, ""))), 5, "off schedule to 7"},
		"a later on interrupts an off":      {factsWith(overridden(span(off, 1, 20, ""), span(on, 9, 10, ""))), 9, "on override to 10"},
		"which then resumes":                {factsWith(overridden(span(off, 1, 20, ""), span(on, 9, 10, ""))), 10, "off override to 20"},
		"an earlier on does not":            {factsWith(overridden(span(on, 9, 10, ""), span(off, 1, 20, ""))), 9, "off override to 10"},
		"nor does a group's":                {factsWith(overridden(span(off, 1, 20, ""), span(on, 9, 10, "g"))), 9, "off override to 10"},
		"an untrusted clock waits":          {factsWith(untrusted), 9, "none clock to 10"},
		"and then switches off":             {factsWith(untrusted), 10, "off clock"},
		"it follows no stored on":           {factsWith(overridden(span(on, 9, 12, "")), untrusted), 11, "off clock"},
		"but keeps a press off without end": {factsWith(pressed(off, 8), untrusted), 9, "off button"},
	} {
		if got := describe(Decide(c.facts, hour(c.at), false)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	if got := describe(Decide(factsWith(unscheduled), hour(9), true)); got != "off release" {
		t.Errorf("an owed off: got %s", got)
	}
}

func TestOverrideFromAQueue(t *testing.T) {
	onSite := overridden(span(off, 8, 20, ""))
	queuedOff := span(off, 8, 20, "")
	queuedOff.Source = store.SourceMQTT
	for name, c := range map[string]struct {
		facts    Facts
		override store.Override
		refused  bool
	}{
		"auto on an off made on site":  {factsWith(onSite), span(auto, 9, 0, ""), true},
		"auto on its own off":          {factsWith(overridden(queuedOff)), span(auto, 9, 0, ""), false},
		"auto on a press off":          {factsWith(pressed(off, 8)), span(auto, 9, 0, ""), true},
		"a shorter off":                {factsWith(onSite), span(off, 9, 19, ""), true},
		"a longer off":                 {factsWith(onSite), span(off, 9, 21, ""), false},
		"an on booked inside it":       {factsWith(onSite), span(on, 12, 13, ""), true},
		"an on booked after it":        {factsWith(onSite), span(on, 20, 21, ""), false},
		"a group's on, which skips it": {factsWith(onSite), span(on, 9, 10, "g"), false},
	} {
		c.override.Source = store.SourceMQTT
		if _, err := Override(c.facts, c.override, hour(9), true); errors.Is(err, ErrGuarded) != c.refused {
			t.Errorf("%s: got %v", name, err)
		}
		if _, err := Override(c.facts, c.override, hour(9), false); err != nil {
			t.Errorf("%s, once seen: got %v", name, err)
		}
	}
}

func TestWhatMayHaveSwitchedOn(t *testing.T) {
	booked := overridden(span(on, 10, 12, ""))
	for name, c := range map[string]struct {
		facts      Facts
		can, byNow bool
	}{
		"nothing":                   {factsWith(unscheduled, overridden(span(off, 1, 20, ""))), false, false},
		"a schedule":                {factsWith(locked), true, true},
		"a press":                   {factsWith(pressed(on, 5), unscheduled), true, true},
		"a booking":                 {factsWith(unscheduled, booked), true, false},
		"one on an untrusted clock": {factsWith(unscheduled, booked, untrusted), true, true},
	} {
		if can, byNow := CanSwitchOn(c.facts), MayHaveSwitchedOn(c.facts, hour(9)); can != c.can || byNow != c.byNow {
			t.Errorf("%s: got %v and %v", name, can, byNow)
		}
	}
}

func TestRetime(t *testing.T) {
	early, late := span(on, 1, 2, ""), span(off, 3, 4, "")
	early.Provisional, late.Provisional = true, true
	memory := factsWith(overridden(early, late)).Memory
	if got := Retime(memory, Retiming{Step: time.Hour}).Overrides.All(); !got[0].From.Equal(hour(2)) || !got[1].Until.Equal(hour(5)) || !got[0].Provisional {
		t.Errorf("after a step: %+v", got)
	}
	if got := Retime(memory, Retiming{Lost: true}).Overrides.All(); len(got) != 1 || got[0] != span(off, 3, 4, "") {
		t.Errorf("after a restart: %+v", got)
	}
}

func TestOutranking(t *testing.T) {
	var got []string
	for _, o := range Outranking(factsWith(overridden(span(off, 1, 20, ""), span(on, 9, 10, "g"), span(on, 22, 23, ""))), hour(5)) {
		got = append(got, fmt.Sprint(o.State, " ", o.Since.Hour(), "-", o.Until.Hour()))
	}
	if want := "[off 1-9 off 9-10 off 10-20 on 22-23]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
