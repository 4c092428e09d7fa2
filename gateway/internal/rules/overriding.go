package rules

import (
	"errors"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// MaxBookings is how many overrides may wait to start on one device.
	MaxBookings = 16
	// usualOverride ends an override that names no end, if no edge does sooner.
	usualOverride = 2 * time.Hour
)

// Why an override is refused.
var (
	ErrGuarded = errors.New("it would undo something guarded")
	ErrFull    = errors.New("there are too many bookings")
)

// Overridden is what an override does to one device.
type Overridden struct {
	Overrides *store.Overrides
	// Until is the end that it was given.
	Until    time.Time
	EndsHold bool
	Replaced []api.Opinion
	// Skipped says that a group's on or auto leaves the device under something else.
	Skipped bool
}

// Override applies o, whose State is None for auto, and whose Until may be
// zero. blind says that its sender may not have seen what the device now has.
func Override(f Facts, o store.Override, now time.Time, blind bool) (Overridden, error) {
	f.Memory, _ = Expire(f, now)
	o.Started = !now.Before(o.From)
	if o.State == devices.On && o.Group != "" && f.resistsGroup(o, now) {
		return Overridden{Overrides: f.Overrides, Skipped: true}, nil
	}
	if o.Until.IsZero() && o.State != devices.None {
		o.Until = Earliest(o.From.Add(usualOverride).Truncate(time.Second), f.nextScheduled(o.From, devices.None))
	}
	result := Overridden{Until: o.Until, EndsHold: endsHold(o, f.Hold)}
	if result.EndsHold {
		if blind && f.Hold.Is(devices.Off) {
			return result, ErrGuarded
		}
		result.Replaced = []api.Opinion{{Reason: devices.ReasonButton, State: f.Hold.State, Since: f.Hold.Since, Until: f.Hold.Until}}
	}
	var kept []store.Override
	bookings := 0
	for _, old := range f.Overrides.All() {
		ends := replaces(o, old, now)
		if blind && guarded(old) {
			outlasts := o.State == devices.Off && !o.Until.Before(old.Until)
			if (ends && !outlasts) || (!o.Started && interrupts(o, old)) {
				return result, ErrGuarded
			}
			ends = false // or a blind auto could end it by ending its successor
		}
		if ends {
			result.Replaced = append(result.Replaced, api.OpinionOf(old))
			continue
		}
		if !hasStarted(old, now) {
			bookings++
		}
		kept = append(kept, old)
	}
	switch {
	case o.State == devices.None:
		result.Skipped = o.Group != "" && (len(kept) > 0 || f.Hold != nil)
	case !o.Started && (bookings >= MaxBookings || len(kept) >= 2*MaxBookings):
		return result, ErrFull
	default:
		kept = append(kept, o)
	}
	result.Overrides = store.OverridesOf(kept)
	return result, nil
}

// Vacate gives what of a memory still keeps its plug off; nil if nothing does.
func Vacate(m store.Memory, now time.Time, trusted bool) *store.Vacated {
	over := func(until time.Time) bool { return trusted && !until.IsZero() && !now.Before(until) }
	offs := slices.DeleteFunc(slices.Clone(m.Overrides.All()), func(o store.Override) bool { return o.State != devices.Off || over(o.Until) })
	if !m.Hold.Is(devices.Off) || over(m.Hold.Until) {
		m.Hold = nil
	}
	if m.Hold == nil && len(offs) == 0 {
		return nil
	}
	return &store.Vacated{Hold: m.Hold, Overrides: store.OverridesOf(offs)}
}

// Inherit gives the memory of a device that takes over a plug: its own, and above that the offs that were left there.
func Inherit(own store.Memory, left *store.Vacated) store.Memory {
	own.Hold = InheritHold(own.Hold, left.Hold)
	if offs := left.Overrides.All(); offs != nil {
		kept := slices.DeleteFunc(slices.Clone(own.Overrides.All()), func(o store.Override) bool { return slices.Contains(offs, o) })
		own.Overrides = store.OverridesOf(append(kept, offs...))
	}
	return own
}

// InheritHold gives a device's hold once it has come to a plug that had another. Of two press offs, the later to end is kept.
func InheritHold(own, left *store.Hold) *store.Hold {
	switch {
	case !left.Is(devices.Off):
		return own
	case !own.Is(devices.Off), left.Endless():
		return left
	case own.Endless(), own.Until.Equal(left.Until) && !own.Since.Before(left.Since), !own.Until.Equal(Earliest(own.Until, left.Until)):
		return own
	}
	return left
}

// resistsGroup says that something of the device's own keeps it off when a group's on would start.
func (f Facts) resistsGroup(on store.Override, now time.Time) bool {
	for _, o := range f.Overrides.All() {
		start := Latest(on.From, now)
		if o.Group == "" && o.State == devices.Off && hasStarted(o, start) && start.Before(o.Until) {
			return true
		}
	}
	return f.Latched() || (on.Started && f.Hold.Is(devices.Off))
}

func endsHold(o store.Override, hold *store.Hold) bool {
	switch {
	case hold == nil:
		return false
	case o.State == devices.Off:
		return o.Started && hold.State == devices.On
	}
	return o.Group == "" && (o.Started || o.State == devices.None)
}

func replaces(o, old store.Override, now time.Time) bool {
	switch {
	case o.State == devices.None:
		return o.Group == "" || o.Group == old.Group
	case !o.Started: // so that a booking which arrives twice is held once
		return o.State == old.State && o.Group == old.Group && o.From.Equal(old.From) && o.Until.Equal(old.Until)
	}
	return hasStarted(old, now) && !yields(o, old)
}

// yields says that old is a member's own off, which no override of its group touches.
func yields(o, old store.Override) bool {
	return o.Group != "" && old.Group == "" && old.State == devices.Off
}

// interrupts says that a booking would have the device on during an off.
func interrupts(booking, off store.Override) bool {
	return booking.State == devices.On && !yields(booking, off) && hasStarted(off, booking.From) && booking.From.Before(off.Until)
}
