package devices

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// TimerSpec says how to set a device's own timer. Setting it must switch
// nothing, and its expiry must only ever switch off.
type TimerSpec struct {
	Topic string `toml:"topic" example:"'acme/{topic}/timer'"`
	Set   string `toml:"set" example:"'{seconds}'"`
	Clear string `toml:"clear" example:"'0'"`
	// Offset is added to {seconds}, and taken from the answer.
	Offset   int64  `toml:"offset" example:"100"`
	Shortest string `toml:"shortest" example:"'12s'"`
	Longest  string `toml:"longest" example:"'18h'"`
	// Stored says that the device keeps the length, and counts it afresh from each on.
	Stored bool `toml:"stored" example:"true"`
	// Query says that the answer comes only to the profile's query.
	Query bool `toml:"query" example:"true"`
	// Needs names a setting without which the timer is not safe.
	Needs string `toml:"needs" example:"'start_off'"`
}

// Timer is how a profile's devices are made to switch themselves off.
type Timer struct {
	Shortest, Longest time.Duration
	Stored            bool
	// Needs must be right before it is set.
	Needs SettingSet

	profile    *Profile
	set, clear message
}

func (p *Profile) compileTimer() (err error) {
	spec := p.Spec.Timer
	if spec == nil {
		return nil
	}
	t := &Timer{profile: p, Stored: spec.Stored}
	switch {
	case !strings.Contains(spec.Set, string(varSeconds)):
		return errors.New("set: needs {seconds}, for the timer's length")
	case spec.Clear == "":
		return errors.New("clear: is missing; give the payload that ends the timer")
	case spec.Query && p.Spec.QueryTopic == "":
		return errors.New("query: needs the profile's query_topic; set that")
	case !p.readsTimer:
		return errors.New("set: no read has timer, so it could not be confirmed; add one")
	}
	if t.set, err = p.compileMessage("topic", spec.Topic, "set", spec.Set, varSeconds); err != nil {
		return err
	}
	if t.clear, err = p.compileMessage("topic", spec.Topic, "clear", spec.Clear); err != nil {
		return err
	}
	if t.Shortest, err = time.ParseDuration(cmp.Or(spec.Shortest, "1s")); err != nil || t.Shortest < time.Second {
		return errors.New(`shortest: must be a second or more, such as "12s"`)
	}
	if t.Longest, err = time.ParseDuration(cmp.Or(spec.Longest, "24h")); err != nil || t.Longest < max(time.Minute, t.Shortest) {
		return errors.New(`longest: must be a minute or more, and no less than shortest, such as "18h"`)
	}
	if spec.Needs != "" {
		at := slices.IndexFunc(p.Settings, func(s *Setting) bool { return s.name == spec.Needs })
		if at < 0 {
			return fmt.Errorf("needs: the profile has no setting %.40q; add it", spec.Needs)
		}
		t.Needs = p.Settings[at].Bit
	}
	p.Timer = t
	return nil
}

// Set gives the messages that start the timer, for whole seconds, and have it answered.
func (t *Timer) Set(c Command, length time.Duration) []Message {
	c.Until = c.At.Add(length + time.Duration(t.profile.Spec.Timer.Offset)*time.Second)
	messages := []Message{t.profile.fill(t.set, &c)}
	if t.profile.Spec.Timer.Query {
		messages = append(messages, t.profile.fill(t.profile.query, &c))
	}
	return messages
}

// Clear gives the message that ends the timer, and makes the device forget it.
func (t *Timer) Clear(c *Command) Message { return t.profile.fill(t.clear, c) }

// What a read may give of a timer: the seconds left, or its length and its
// start as a Unix time, or its end in RFC 3339.
const (
	timerLeft    = "left"
	timerLength  = "length"
	timerStarted = "started"
	timerUntil   = "until"
)

var timerFields = []string{timerLeft, timerLength, timerStarted, timerUntil}

// clockSlack is how far ahead a device's clock may run and still be believed.
const clockSlack = time.Minute

// TimerReading is what one message says of a device's timer.
type TimerReading struct {
	Cleared, Stored bool
	isLength        bool
	seconds         float64 // left, or its whole length
	started, until  int64   // Unix times in milliseconds
}

// Left gives the time that the timer has yet to run, or at most has, if that was said.
func (t TimerReading) Left(now time.Time) (left time.Duration, said bool) {
	if t.until != 0 {
		return time.UnixMilli(t.until).Sub(now), true
	}
	left = time.Duration(t.seconds * float64(time.Second))
	if t.isLength && t.Exact(now) {
		left -= max(0, now.Sub(time.UnixMilli(t.started)))
	}
	return left, t.seconds > 0
}

// Exact is false for a length whose start is unknown, as from a device that has no clock.
func (t TimerReading) Exact(now time.Time) bool {
	run := now.Sub(time.UnixMilli(t.started))
	return !t.isLength || (run > -clockSlack && run.Seconds() < t.seconds)
}

func (r *read) interpretTimer(word string, into *TimerReading) {
	into.Cleared = into.Cleared || hasWord(r.TimerCleared, word)
	into.Stored = into.Stored || hasWord(r.TimerStored, word)
	switch r.Timer {
	case "":
		return
	case timerUntil:
		if until, err := time.Parse(time.RFC3339, word); err == nil {
			into.until = until.UnixMilli()
		}
		return
	}
	// The ranges also shut out NaN and infinity.
	switch number, err := strconv.ParseFloat(word, 64); {
	case err != nil:
	case r.Timer == timerStarted && number > 0 && number < 1e11:
		into.started = int64(number * 1000)
	case r.Timer != timerStarted && number > r.offset && number < 1e8:
		into.seconds, into.isLength = number-r.offset, r.Timer == timerLength
	}
}
