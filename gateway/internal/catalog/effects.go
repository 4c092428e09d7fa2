package catalog

import (
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// effectsOn gives what the draft does at once to a device, or to the members that take their hours from a group.
func (d *Draft) effectsOn(target api.Target) (effects []api.Effect) {
	var rows []*store.DeviceRow
	if target.Group != "" {
		rows = d.members(target.Group)
	} else if was := d.devices.Row(target.Device); was != nil {
		rows = append(rows, was)
	}
	for _, row := range rows {
		was, now := d.devices.Row(row.ID), d.clock.Wall
		if was == nil || target.Group != "" && row.Schedule != nil {
			continue
		}
		effect := api.Effect{Device: row.ID, Name: row.Name, Before: rules.Decide(d.committed.facts(was), now, false).State}
		if after := d.Row(row.ID); after != nil {
			f := d.facts(after)
			if effect.After = rules.Decide(f, now, false).State; f.IsQuiet(now) {
				effect.WaitsUntil = after.QuietUntil.In(f.Timetable.Zone)
			}
		}
		effects = append(effects, effect)
	}
	return effects
}

// switchesOf gives the overrides made for a group that its members still have, in order of start.
func (c *Catalog) switchesOf(name devices.GroupName, members []*store.DeviceRow) []api.Replaced {
	var found api.Outcome
	zone := c.clock.Zone
	if s := c.groups[name]; s != nil {
		zone = c.zoneOf(s)
	}
	for _, row := range members {
		for _, o := range row.Overrides.All() {
			if o.Group == name && o.Until.After(c.clock.Wall) {
				noteReplaced(&found, api.Opinion{Reason: devices.ReasonOverride, State: o.State, Since: o.From, Until: o.Until}.In(zone))
			}
		}
	}
	slices.SortStableFunc(found.Replaced, func(a, b api.Replaced) int { return a.Since.Compare(b.Since) })
	return found.Replaced
}
