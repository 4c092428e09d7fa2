package rules

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

var overrideRule = rule{
	decide: func(f Facts, t time.Time) Decision {
		winner, recheck := f.winner(t)
		if winner == nil {
			return Decision{Recheck: recheck}
		}
		return Decision{winner.State, devices.ReasonOverride, recheck}
	},
	explain: func(f Facts, t time.Time, o *api.Opinion) {
		winner, _ := f.winner(t)
		*o = api.OpinionOf(*winner)
	},
	expire:  expireOverrides,
	retime:  retimeOverrides,
	firstOn: firstOverriddenOn,
}

// Bookings gives the overrides that have yet to start, the next first.
func Bookings(f Facts, now time.Time) (bookings []api.Opinion) {
	for _, o := range f.Overrides.All() {
		if !hasStarted(o, now) {
			bookings = append(bookings, api.OpinionOf(o))
		}
	}
	slices.SortStableFunc(bookings, func(a, b api.Opinion) int { return a.Since.Compare(b.Since) })
	return bookings
}

// isTimed says that the clock can tell when an override starts and ends: it is
// trusted, or is the very one on which the override was made.
func (f Facts) isTimed(o store.Override) bool { return f.Clock.Trusted || o.Provisional }

func hasStarted(o store.Override, t time.Time) bool { return o.Started || !t.Before(o.From) }

// winner gives the override that decides at t, if any, and when that may
// change. The one made last wins, except that a group's on yields to a member's own off.
func (f Facts) winner(t time.Time) (winner *store.Override, recheck time.Time) {
	all, ownOff := f.Overrides.All(), false
	for i, o := range all {
		isOn := o.State == devices.On
		switch {
		case !t.Before(o.Until), isOn && !f.isTimed(o):
			continue
		case t.Before(o.From) && (isOn || !o.Started): // a clock that goes back lifts no off
			recheck = Earliest(recheck, o.From)
			continue
		case !isOn:
			winner, ownOff = &all[i], ownOff || o.Group == ""
		case o.Group == "" || !ownOff:
			winner = &all[i]
		}
		recheck = Earliest(recheck, o.Until)
	}
	return winner, recheck
}

func nextBooking(f Facts, t time.Time) (next time.Time) {
	for _, o := range f.Overrides.All() {
		if !hasStarted(o, t) {
			next = Earliest(next, o.From)
		}
	}
	return next
}

// startBookings starts, in their order, the bookings that are due by t. Each
// ends any on that started before it, and an off ends an earlier press on.
func startBookings(f Facts, t time.Time) store.Memory {
	for {
		all, next := f.Overrides.All(), -1
		for i, o := range all {
			if !o.Started && f.isTimed(o) && !t.Before(o.From) && (next < 0 || o.From.Before(all[next].From)) {
				next = i
			}
		}
		if next < 0 {
			return f.Memory
		}
		starting := all[next]
		if starting.State == devices.Off && f.Hold.Is(devices.On) && !f.Hold.Since.After(starting.From) {
			f.Hold = nil
		}
		var kept []store.Override
		for i, o := range all {
			if i == next || o.State != devices.On || !o.Started {
				o.Started = o.Started || i == next
				kept = append(kept, o)
			}
		}
		f.Overrides = store.OverridesOf(kept)
	}
}

func expireOverrides(f Facts, now time.Time) (_ store.Memory, next time.Time) {
	ended := func(o store.Override) bool { return f.isTimed(o) && !now.Before(o.Until) }
	if all := f.Overrides.All(); slices.ContainsFunc(all, ended) {
		f.Overrides = store.OverridesOf(slices.DeleteFunc(slices.Clone(all), ended))
	}
	for _, o := range f.Overrides.All() {
		if o.Until.After(now) {
			next = Earliest(next, o.Until)
		}
	}
	return f.Memory, Earliest(next, nextBooking(f, now))
}

func retimeOverrides(m store.Memory, change Retiming) store.Memory {
	if !slices.ContainsFunc(m.Overrides.All(), func(o store.Override) bool { return o.Provisional }) {
		return m
	}
	var kept []store.Override
	for _, o := range m.Overrides.All() {
		if o.Provisional {
			if change.Lost && o.State == devices.On {
				continue // its times may mean nothing on the next clock
			}
			o.From, o.Until, o.Provisional = o.From.Add(change.Step), o.Until.Add(change.Step), !change.Trusted && !change.Lost
		}
		kept = append(kept, o)
	}
	m.Overrides = store.OverridesOf(kept)
	return m
}

func firstOverriddenOn(f Facts) (first time.Time, can bool) {
	for _, o := range f.Overrides.All() {
		switch {
		case o.State != devices.On:
		case o.Started || o.Provisional:
			return time.Time{}, true
		default:
			first, can = Earliest(first, o.From), true
		}
	}
	return first, can
}
