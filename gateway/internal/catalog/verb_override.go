package catalog

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// maxReplaced keeps a reply small.
const maxReplaced = 20

func (d *Draft) stageOverride(s api.SetOverride) *api.Error {
	rows, err := d.targets(s)
	if err != nil {
		return err
	}
	span, err := d.span(s)
	if err != nil {
		return err
	}
	now := d.clock.Wall // one moment for all the members
	var lastEnd time.Time
	var skipped []devices.ID
	for _, row := range rows {
		result, err := d.override(row, span, now)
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
	entry := store.Entry{Kind: api.EntryOverride, Device: s.Device, Group: s.Group, State: s.State}
	if s.State == devices.On {
		entry.Skipped = skipped
	}
	if !lastEnd.IsZero() {
		d.outcome.From, d.outcome.Until = d.clock.Local(span.From), d.clock.Local(lastEnd)
		entry.Detail = words.Say("history.span", d.outcome.From.Format(time.DateTime), d.outcome.Until.Format(time.DateTime))
	}
	d.changed(entry)
	return nil
}

func (d *Draft) targets(s api.SetOverride) ([]*store.DeviceRow, *api.Error) {
	if s.Group == "" {
		row, err := d.existing(s.Device)
		return []*store.DeviceRow{row}, err
	}
	if rows := d.members(s.Group); len(rows) > 0 {
		d.reached += len(rows)
		return rows, nil
	}
	return nil, api.Refusal(api.CodeNotFound, "group", "group.empty", s.Group)
}

// span places the override in time. Its Until is zero if each device's schedule decides that.
func (d *Draft) span(s api.SetOverride) (store.Override, *api.Error) {
	span := store.Override{State: s.State, From: s.From, Until: s.Until, Source: d.source, By: d.by, Group: s.Group, Provisional: !d.clock.Trusted()}
	if !d.clock.Trusted() && (!s.From.IsZero() || !s.Until.IsZero()) {
		return span, api.Refusal(api.CodeUnavailable, "until", "clock.cannot_tell_when")
	}
	if span.From.IsZero() {
		span.From = d.clock.Wall.Add(s.In)
	}
	field := "until"
	if s.For != 0 {
		field, span.Until = "for", span.From.Add(s.For)
	}
	if d.clock.Trusted() {
		if err := d.checkDeadline(field, span.Until); err != nil {
			return span, err
		}
	}
	switch length := span.Until.Sub(span.From); {
	case span.Until.IsZero() || s.State == devices.None:
	case length <= 0:
		return span, api.Refusal(api.CodeInvalid, field, "override.backwards", d.clock.Local(span.From).Format(time.RFC3339))
	case s.State == devices.On && length > api.MaxOverrideOn:
		return span, api.Refusal(api.CodeInvalid, field, "override.too_long")
	}
	return span, nil
}

// override stages what span does to one device.
func (d *Draft) override(row *store.DeviceRow, span store.Override, now time.Time) (rules.Overridden, *api.Error) {
	f := d.facts(row)
	if span.State == devices.On && span.Group == "" && f.Latched() {
		return rules.Overridden{}, api.Refusal(api.CodeLocked, "device", "device.latched", row.ID)
	}
	result, err := rules.Override(f, span, now, d.blind)
	switch {
	case errors.Is(err, rules.ErrGuarded):
		return result, errGuarded(row.ID)
	case err != nil:
		return result, api.Refusal(api.CodeTooLarge, "from", "limit.bookings", row.ID, rules.MaxBookings)
	case result.Skipped && span.State == devices.On:
		return result, nil
	}
	// A booking that is due may have ended a hold already.
	if expired, _ := rules.Expire(f, now); result.EndsHold || (expired.Hold == nil && row.Hold.Is(devices.On)) {
		d.endHold(row)
	}
	if span.State == devices.Off && !now.Before(span.From) {
		d.endPressOn(row.ID)
	}
	for _, ended := range result.Replaced {
		noteReplaced(&d.outcome, ended.In(d.clock.Zone))
	}
	row.Overrides = result.Overrides
	put(d, d.overrides, row.ID, row.Overrides)
	d.setDevice(row.ID, row)
	if span.State == devices.Off {
		for _, other := range d.switchers(row) {
			if _, err := d.override(other, span, now); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

func noteReplaced(o *api.Outcome, ended api.Opinion) {
	switch i := slices.IndexFunc(o.Replaced, func(r api.Replaced) bool { return r.Opinion == ended }); {
	case i >= 0:
		o.Replaced[i].Devices++
	case len(o.Replaced) < maxReplaced:
		o.Replaced = append(o.Replaced, api.Replaced{Opinion: ended, Devices: 1})
	}
}
