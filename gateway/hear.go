package gateway

import (
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Receive is [Gateway.Receive].
func (c *Core) Receive(m Message) (taken bool) {
	for _, profile := range c.routes.profiles {
		for source, sender := range profile.Match(m.Topic) {
			if source.Shared() {
				sender = source.Sender(m.Payload)
			}
			if !source.FromRoot() {
				if u := c.units.byTopic.at(c.catalog.Plug(profile, sender)); u != nil && u.profile == profile {
					c.hear(u, source.Read(m.Payload), m.Retained)
					taken = true
				}
			} else if n := c.routes.nodes[devices.Address{Profile: profile.Name, Topic: sender}]; n != nil {
				c.hearNode(n, profile, source, m)
				taken = true
			}
		}
	}
	return taken
}

// hearNode raises the one alert that stands for all the devices behind a bridge,
// for as long as the bridge keeps coming and going.
func (c *Core) hearNode(n *node, profile *devices.Profile, source *devices.Source, m Message) {
	units := slices.DeleteFunc(slices.Clone(n.units), func(u *unit) bool { return u.profile != profile }) // a copy, since a release may leave on hearing
	if source.NamesDevices() {
		readings := source.ReadEach(m.Payload)
		for _, u := range units {
			c.clock.GiveWay()
			reading, named := readings[strings.TrimPrefix(u.Topic, n.root.Topic+"/")]
			if source.NamesAll() && len(readings) > 0 {
				reading.Presence = u.relist(named)
			}
			c.hear(u, reading, m.Retained)
		}
		return
	}
	reading := source.Read(m.Payload)
	if reading.Bridge != devices.Unannounced && reading.Bridge != n.bridge {
		n.bridge = reading.Bridge
		if n.bridge == devices.Offline {
			n.drops.Upset(c.clock.Uptime)
			c.alerts.Failing(n.alert(), offlineAfter, words.Phrase{})
		} else {
			c.alerts.Working(n.alert(), max(0, n.drops.CalmAt()-c.clock.Uptime))
		}
	}
	counted, shared := meterOf(units)
	for _, u := range units {
		c.clock.GiveWay()
		own := reading
		if shared {
			own.Power = devices.Amount{}
		}
		if u != counted {
			own.Energy = devices.Amount{}
		}
		c.hear(u, own, m.Retained)
	}
}

// relist gives what a bridge's new list says of a device's presence. Its own topics say nothing of a rename.
func (u *unit) relist(named bool) devices.Presence {
	was := u.listed
	switch {
	case named:
		u.listed = devices.Online
	case was == devices.Online:
		u.listed = devices.Offline
	}
	if was == devices.Unannounced || was == u.listed {
		return devices.Unannounced
	}
	return u.listed
}

// meterOf gives the device whose usage has a node's one meter. If several share it, its power is no one's.
func meterOf(units []*unit) (counted *unit, shared bool) {
	for _, u := range units {
		if u.released {
			continue
		}
		if shared = counted != nil; !shared || u.Topic < counted.Topic {
			counted = u
		}
	}
	return counted, shared
}

// hear takes what one message says about a unit.
func (c *Core) hear(u *unit, reading devices.Reading, retained bool) {
	if reading == (devices.Reading{}) {
		return
	}
	if c.plan.isBehind(c.timers) {
		c.update(u) // an edge may be due that the wheel has yet to ring
	}
	if u.gone {
		return
	}
	u.dropDoubtfulQuestion(c.clock.Uptime, c.settings.Backstop.Margin)
	shown := u.outline()
	policy := &c.settings.Policy
	if reading.Bridge != devices.Unannounced {
		u.relay.AnnounceBridge(c.clock.Uptime, reading.Bridge, retained, policy)
	}
	if reading.Presence != devices.Unannounced {
		u.relay.Announce(c.clock.Uptime, reading.Presence, retained, u.profile, policy)
	}
	if reading.Restarted && !retained {
		u.relay.Restarted(c.clock.Uptime, policy)
	}
	if reading.Mover == devices.Itself && reading.State == devices.None && !retained {
		u.relay.Excuse(c.clock.Uptime)
	}
	if reading.Fault != "" {
		c.latch(u, reading.Fault)
	}
	if reading.Uptime > 0 && !retained {
		if u.upkeep.MayHaveExpired(c.clock.Uptime) {
			reading.Uptime = 0
		}
		u.relay.Ran(c.clock.Uptime, reading.Uptime)
	}
	if reading.State != devices.None {
		u.heard = max(1, c.clock.Uptime)
		report := devices.Report{State: reading.State, Retained: retained, NotAPress: u.cannotBePressed(c.clock.Wall, policy), Announces: u.profile.Announces()}
		report.TellsUptime = u.profile.Spec.UptimeTopic != ""
		report.Unscheduled = u.reason() == devices.ReasonNone && !u.released && c.catalog.ScheduleOf(&u.Device) == nil
		if report.Mover = reading.Mover; report.State == devices.Off && report.Mover != devices.Person && u.upkeep.Expires(c.clock.Uptime) {
			report.Mover = devices.Itself
		}
		awaited := !u.relay.Confirmed()
		if u.relay.Report(c.clock.Uptime, report, policy) {
			c.pressed(u, reading.State)
		} else if awaited && u.relay.Confirmed() {
			c.confirmed(u)
		}
	}
	c.chores.hear(u, &reading, retained)
	c.measure(u, reading, retained)
	c.reconcile(u)
	// Most messages are readings, and most of those are not worth publishing.
	if !u.gone && !u.released && (shown != u.outline() || u.hasNewReadings(c.clock.Uptime)) {
		c.publisher.statuses.push(u)
	}
}

// latch keeps a device off until someone unlocks it.
func (c *Core) latch(u *unit, cause string) {
	if u.memory.Fault == nil && !u.released {
		memory := u.memory
		memory.Fault = &store.Fault{Since: c.clock.Wall, Cause: cause}
		if memory.Hold != nil && c.clock.Wall.Sub(memory.Hold.Since).Abs() <= c.settings.Policy.Settle {
			memory.Hold = nil // no press: the plug gave its state before the cause
		}
		c.remember(u, memory)
		c.update(u) // so that the off in the same message is no relapse
	}
}

func (c *Core) measure(u *unit, reading devices.Reading, retained bool) {
	if u.meter == nil && (reading.Power.Known || reading.Energy.Known) {
		u.meter = new(devices.Meter)
	}
	if !retained {
		c.monitors.hear(u, reading)
	}
	if u.meter != nil {
		u.meter.Take(c.clock.Uptime, devices.Readings{Power: u.power(), Energy: reading.Energy})
	}
	if reading.Power.Value > 0 && !retained {
		u.relay.Heard()
	}
	if reading.Power.Known && !retained && !u.released && (!u.profile.Metering.Cached || u.power().Known) {
		u.heater = c.heating.Read(u.heater, u.plug(c.deviceLinkUp), reading.Power.Value)
	}
	// A retained counter may be of any age. One that is passed over is caught up with by the next.
	if reading.Energy.Known && !retained && c.clock.Trusted() && !u.released {
		c.journal.CountEnergy(u.subject(c.deviceLinkUp), reading.Energy.Value)
	}
}

// cannotBePressed covers what the relay cannot see for itself. A device that
// was told when its on ends switches itself off then, by its own clock.
func (u *unit) cannotBePressed(now time.Time, policy *devices.Policy) bool {
	until := u.relay.Until()
	return u.released || u.Lock != nil || u.memory.Fault != nil ||
		(!until.IsZero() && until.Sub(now).Abs() <= policy.Settle)
}

// pressed ends any hold, and starts one unless the other rules agree with the person.
func (c *Core) pressed(u *unit, state devices.State) {
	c.settings.Log.Info("the button was pressed", "device", u.ID, "state", state)
	c.journal.Record(store.Entry{Kind: api.EntryPress, Device: u.ID, State: state})
	u.recorded = state
	c.chores.switched(u, state)
	memory := u.memory
	var beneath devices.State
	if f := c.catalog.Facts(&u.Device, u.memory); state == devices.Off && u.offSince != 0 {
		memory.Hold = rules.MissedPress(f, c.clock.WallOf(u.offSince), c.clock.Wall)
	} else if memory.Hold, beneath = rules.Press(f, state, c.clock.Wall); memory.Hold == nil {
		u.relay.SetOwed(beneath == devices.On)
	}
	c.remember(u, memory)
}
