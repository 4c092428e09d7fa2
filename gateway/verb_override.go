package gateway

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// MaxOverrideOn is the longest that an override keeps a heater on.
	MaxOverrideOn = 24 * time.Hour
	// maxReplaced keeps a reply small.
	maxReplaced = 20
)

// SetOverride overrides the schedule of a device, or of a group's present members.
type SetOverride struct {
	Device devices.ID
	Group  devices.GroupName // instead of Device
	State  devices.State     // None only clears
	// It starts at From, or if that is zero after In.
	From time.Time
	In   time.Duration
	// It ends at Until, or if that is zero after For; with neither, at the next edge or after 2 hours.
	Until time.Time
	For   time.Duration
}

func (s SetOverride) stage(d *draft) *Error {
	rows, err := s.targets(d)
	if err != nil {
		return err
	}
	span, err := s.span(d.core, d.source)
	if err != nil {
		return err
	}
	var lastEnd time.Time
	var skipped []devices.ID
	for _, row := range rows {
		result, err := d.override(row, span)
		if err != nil {
			return err
		}
		if result.Skipped {
			skipped = append(skipped, row.ID)
		}
		if result.Until.After(lastEnd) && s.State != devices.None {
			lastEnd = result.Until
		}
	}
	if s.Group != "" {
		d.outcome.Skipped = cmp.Or(d.outcome.Skipped, new(0))
		*d.outcome.Skipped += len(skipped)
	}
	entry := store.Entry{Kind: EntryOverride, Device: s.Device, Group: s.Group, State: s.State}
	if s.State == devices.On {
		entry.Skipped = skipped
	}
	if !lastEnd.IsZero() {
		d.outcome.From, d.outcome.Until = d.core.local(span.From), d.core.local(lastEnd)
		entry.Detail = d.outcome.From.Format(time.DateTime) + " - " + d.outcome.Until.Format(time.DateTime)
	}
	d.changed(entry)
	return nil
}

func (s SetOverride) targets(d *draft) ([]*store.DeviceRow, *Error) {
	if s.Group == "" {
		row, err := d.existing(s.Device)
		return []*store.DeviceRow{row}, err
	}
	if rows := d.members(s.Group); len(rows) > 0 {
		d.reached += len(rows)
		return rows, nil
	}
	return nil, refuse(CodeNotFound, "group", "group.empty", s.Group)
}

// span places the override in time. Its Until is zero if each device's schedule decides that.
func (s SetOverride) span(c *Core, source store.Source) (store.Override, *Error) {
	span := store.Override{State: s.State, From: s.From, Until: s.Until, Source: source, Group: s.Group, Provisional: !c.trust.trusted}
	if !c.trust.trusted && (!s.From.IsZero() || !s.Until.IsZero()) {
		return span, refuse(CodeUnavailable, "until", "clock.cannot_tell_when")
	}
	if span.From.IsZero() {
		span.From = c.now.Wall.Add(s.In)
	}
	field := "until"
	if s.For != 0 {
		field, span.Until = "for", span.From.Add(s.For)
	}
	if c.trust.trusted {
		if err := c.checkDeadline(field, span.Until); err != nil {
			return span, err
		}
	}
	switch length := span.Until.Sub(span.From); {
	case span.Until.IsZero() || s.State == devices.None:
	case length <= 0:
		return span, refuse(CodeInvalid, field, "override.backwards", c.local(span.From).Format(time.RFC3339))
	case s.State == devices.On && length > MaxOverrideOn:
		return span, refuse(CodeInvalid, field, "override.too_long")
	}
	return span, nil
}

// override stages what span does to one device.
func (d *draft) override(row *store.DeviceRow, span store.Override) (rules.Overridden, *Error) {
	f, now := d.facts(row, d.scheduleOf(row)), d.core.now.Wall
	if span.State == devices.On && span.Group == "" && f.Latched() {
		return rules.Overridden{}, refuse(CodeLocked, "device", "device.latched", row.ID)
	}
	result, err := rules.Override(f, span, now, d.blind)
	switch {
	case errors.Is(err, rules.ErrGuarded):
		return result, errGuarded(row.ID)
	case err != nil:
		return result, refuse(CodeTooLarge, "from", "limit.bookings", row.ID, rules.MaxBookings)
	case result.Skipped && span.State == devices.On:
		return result, nil
	}
	// A booking that is due may have ended a hold already.
	if expired, _ := rules.Expire(f, now); result.EndsHold || (expired.Hold == nil && row.Hold.Is(devices.On)) {
		d.endHold(row)
	}
	for _, ended := range result.Replaced {
		d.outcome.noteReplaced(inZone(ended, d.core.settings.Zone))
	}
	row.Overrides = result.Overrides
	put(d, d.overrides, row.ID, row.Overrides)
	d.setDevice(row.ID, row)
	return result, nil
}

func (o *Outcome) noteReplaced(ended Opinion) {
	switch i := slices.IndexFunc(o.Replaced, func(r Replaced) bool { return r.Opinion == ended }); {
	case i >= 0:
		o.Replaced[i].Devices++
	case len(o.Replaced) < maxReplaced:
		o.Replaced = append(o.Replaced, Replaced{ended, 1})
	}
}
