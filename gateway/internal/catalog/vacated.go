package catalog

import (
	"maps"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// A plug that someone turned off must not start under another device's name. So
// its offs stay with it when its device leaves. They switch nothing while it has none.

// forgetVacatedEvery spares most commits a walk over those plugs.
const forgetVacatedEvery = 24 * time.Hour

func (d *Draft) stillOff(memory store.Memory) *store.Vacated {
	return rules.Vacate(memory, d.clock.Wall, d.clock.Trusted())
}

func (d *Draft) vacate(topic string, memory store.Memory) {
	if left := d.stillOff(memory); left != nil && len(d.vacated) < MaxDevices {
		put(d, d.Batch.Vacated, topic, left)
	} else if d.isStale(topic) {
		put(d, d.Batch.Vacated, topic, nil)
	}
}

// isStale says that a plug got its device by a restore or a new configuration, and so kept what had been left there.
func (d *Draft) isStale(topic string) bool {
	if _, staged := d.Batch.Vacated[topic]; staged || d.vacated[topic] == nil {
		return false
	}
	holder, _ := d.devices.At(topic)
	return holder != nil
}

// passOffs gives each device that has come to a plug what was left there.
func (d *Draft) passOffs() *api.Error {
	for _, claim := range d.claimed {
		left := overlaid(d.Batch.Vacated, d.vacated, claim.topic)
		if left == nil {
			continue
		}
		d.clock.GiveWay()
		row := d.Row(claim.device)
		if row == nil || d.CommandTopic(row.Address) != claim.topic {
			continue
		}
		put(d, d.Batch.Vacated, claim.topic, nil)
		if left = d.stillOff(left.Memory()); left == nil {
			continue
		}
		var err error
		if row.Overrides, err = rules.Inherit(row.Overrides, left.Overrides.All()); err != nil {
			d.item = claim.item
			return api.Refusal(api.CodeTooLarge, "topic", "limit.bookings", row.ID, rules.MaxBookings)
		}
		if left.Hold != nil {
			d.inheritHold(row, left.Hold)
		}
		put(d, d.overrides, row.ID, row.Overrides)
		put(d, d.Batch.Devices, row.ID, row)
	}
	return nil
}

// followOffs copies what was left at a retired profile's plugs to the topics that its
// successor gives them. The old topics keep theirs, since another profile may reach them.
func (c *Catalog) followOffs(former, successor *devices.Profile) {
	if former == nil {
		return
	}
	before := maps.Clone(c.vacated)
	for _, was := range former.Variants() {
		now := successor.For(was.Channel)
		for plug, left := range before {
			if topic, ok := was.TopicOf(plug); ok && now != nil && len(c.vacated) < 2*MaxDevices {
				c.vacated[now.Plug(topic)] = rules.Join(c.vacated[now.Plug(topic)], left)
			}
		}
	}
}

// forgetVacated drops the plugs whose offs are over.
func (d *Draft) forgetVacated() {
	if d.clock.Uptime < d.forgetVacatedAt {
		return
	}
	d.forgetVacatedAt = d.clock.Uptime + forgetVacatedEvery
	for topic, left := range d.vacated {
		if d.stillOff(left.Memory()) == nil {
			d.Batch.Vacated[topic] = nil
		}
	}
}

// Retime is [rules.Retime] for what was left at plugs.
func (c *Catalog) Retime(change rules.Retiming) {
	for topic, left := range c.vacated {
		memory := rules.Retime(left.Memory(), change)
		c.vacated[topic] = &store.Vacated{Hold: memory.Hold, Overrides: memory.Overrides}
	}
}
