package gateway

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// MaxOverrideOn is the longest that an override keeps a heater on.
	MaxOverrideOn = 24 * time.Hour
	// usualOverride ends an override that names no end, if no edge does sooner.
	usualOverride = 2 * time.Hour
)

// SetOverride replaces the override of a device, or of a group's present members.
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
	skipped := 0
	for _, row := range rows {
		if s.State == devices.On && (row.Lock != nil || row.Fault != nil) {
			if s.Group == "" {
				return Errorf(CodeLocked, "device", "device %q is kept off by a lock or a fault; unlock it first", s.Device)
			}
			skipped++
			continue
		}
		if s.Group == "" {
			d.end(row, endsHold)
		}
		if row.Override = d.overrideFor(row, span); row.Override != nil && row.Override.Until.After(lastEnd) {
			lastEnd = row.Override.Until
		}
		put(d, d.overrides, row.ID, row.Override)
		d.setDevice(row.ID, row)
	}
	if s.Group != "" {
		d.outcome.Skipped = cmp.Or(d.outcome.Skipped, new(0))
		*d.outcome.Skipped += skipped
	}
	entry := store.Entry{Kind: EntryOverride, Device: s.Device, Group: s.Group, State: s.State}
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
		return rows, nil
	}
	return nil, Errorf(CodeNotFound, "group", "no device is in the group %q; names are case-sensitive", s.Group)
}

// span places the override in time. Its Until is zero if each device's schedule decides that.
func (s SetOverride) span(c *Core, source store.Source) (store.Override, *Error) {
	span := store.Override{State: s.State, From: s.From, Until: s.Until, Source: source, Provisional: !c.trust.trusted}
	if !c.trust.trusted && (!s.From.IsZero() || !s.Until.IsZero()) {
		return span, Errorf(CodeUnavailable, "until", "the gateway's clock is not trusted, so it cannot tell when that is; use `tapwheel on` or `off` with --for, or send this again later")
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
		return span, Errorf(CodeInvalid, field, "is not after the override's start, %s", c.local(span.From).Format(time.RFC3339))
	case s.State == devices.On && length > MaxOverrideOn:
		return span, Errorf(CodeInvalid, field, "an override keeps a device on for 24 hours at most; for longer, change its schedule")
	}
	return span, nil
}

// overrideFor gives a device's own copy of span, or nil if that only clears.
func (d *draft) overrideFor(row *store.DeviceRow, span store.Override) *store.Override {
	if span.State == devices.None {
		return nil
	}
	if span.Until.IsZero() {
		span.Until = span.From.Add(usualOverride).Truncate(time.Second)
		if s := active(d.scheduleOf(row)); s != nil && d.core.trust.trusted {
			_, edge := d.timetable(s, row.Group).At(span.From)
			span.Until = earliest(span.Until, edge)
		}
	}
	return &span
}
