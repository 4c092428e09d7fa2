package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// maxRequestBytes suits brokers that take small messages only.
const maxRequestBytes = 90_000

// rebuild gives a blank gateway what a mirror has. Schedules go last, so that
// nothing can start before what keeps it off is back. No on is brought back but theirs.
func rebuild(l *line, file string) error {
	m, err := load(file)
	if err != nil {
		return err
	}
	items := map[string][]any{}
	for _, key := range sortedKeys(m.Records) {
		m.Records[key].requests(time.Now(), func(verb string, item any) { items[verb] = append(items[verb], item) })
	}
	for _, verb := range []string{"calendar", "site", "device", "lock", "override", "schedule"} {
		if err := push(l, verb, items[verb]); err != nil {
			return err
		}
	}
	fmt.Printf("%s: rebuilt from %d records\n", l.id, len(m.Records))
	return nil
}

func (r record) requests(now time.Time, add func(verb string, item any)) {
	switch {
	case r.Dates != nil:
		add("calendar", r.Dates)
	case r.Site != nil:
		add("site", r.Site)
	case r.Details != nil:
		add("device", r.Details)
	}
	if r.Schedule != nil {
		add("schedule", r.Schedule)
	}
	// No request can make a fault or a press, so a lock stands in for them.
	lock := func(note string) { add("lock", payload{"device": r.Device, "locked": true, "note": note}) }
	switch {
	case r.Lock != nil:
		lock(r.Lock.Note)
	case r.Fault != nil:
		lock(r.Fault.Cause)
	case r.Hold != nil && r.Hold.State == "off" && (r.Hold.Until.IsZero() || r.Hold.Until.After(now)):
		lock("pressed off")
	}
	for _, o := range r.Overrides {
		if o.State == "off" && o.Until.After(now) {
			off := payload{"device": r.Device, "state": "off", "until": o.Until}
			if o.Since.After(now) {
				off["from"] = o.Since
			}
			add("override", off)
		}
	}
}

// push sends items in as few requests as fit.
func push(l *line, verb string, items []any) error {
	for len(items) > 0 {
		n, size := 0, 0
		for ; n < len(items); n++ {
			text, err := json.Marshal(items[n])
			if err != nil {
				return err
			}
			if size += len(text) + 1; n > 0 && (size > maxRequestBytes || verb == "override") { // one may expire by itself
				break
			}
		}
		_, err := l.ask(verb, payload{"items": items[:n]})
		if refused, _ := errors.AsType[refusal](err); err != nil && refused.Code != "expired" {
			return err
		}
		items = items[n:]
	}
	return nil
}
