package gateway

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/heating"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
)

func (u *unit) plug(linkUp bool) heating.Plug {
	return heating.Plug{Device: &u.Device, Relay: &u.relay, Routed: u.profile != nil, LinkUp: linkUp}
}

func (t *units) Warmup(id devices.ID) *rules.Warmup {
	if u := t.byID[id]; u != nil {
		return u.heater.Warmup()
	}
	return nil
}

// examineLateness leaves an alert as it is while the plan is being made again.
func examineLateness(u *unit, s scene) finding {
	switch cause, due := u.heater.Lateness(s.clock); {
	case u.heater.Unplanned():
		return unknown
	case !cause.IsZero():
		return finding{due: due, detail: cause}
	case due != clock.Never:
		return finding{well: true, due: clock.Never, recheck: due}
	}
	return well
}

// withHeating adds to the rules' opinions what a warm-up rests on, and above them what keeps the device waiting.
func withHeating(site *heating.Site, h *heating.Heater, opinions []api.Opinion) []api.Opinion {
	for i, o := range opinions {
		if o.Reason == devices.ReasonWarmup {
			opinions[i].Basis = h.Basis()
		}
	}
	if h.Waits() {
		return append([]api.Opinion{site.Opinion(h)}, opinions...)
	}
	return opinions
}

// Circuits describes, in order of name, those that are configured or that a device
// names. The devices that name none are under "default", if there is anything to say of them.
func (c *Core) Circuits() []api.Circuit {
	byName := map[devices.CircuitName]*api.Circuit{}
	named := func(name devices.CircuitName) *api.Circuit {
		if byName[name] == nil {
			byName[name] = &api.Circuit{Name: name, Heating: []devices.ID{}, Waiting: []devices.ID{}, Plan: []api.Warmup{}}
		}
		return byName[name]
	}
	for name := range c.settings.Staggers {
		named(name)
	}
	eachDevice(c, func(u *unit) { c.heating.AddTo(named(u.Circuit.OrDefault()), u.heater) })
	all := []api.Circuit{}
	for _, name := range sortedKeys(byName) {
		c.clock.GiveWay()
		k := byName[name]
		if _, configured := c.settings.Staggers[name]; name == devices.DefaultCircuit && !configured && len(k.Plan) == 0 {
			continue
		}
		if limit := c.settings.MaxWatts[name]; limit > 0 {
			k.MaxWatts = &limit
		}
		k.Warnings = c.catalog.CircuitWarnings(name)
		heating.Tidy(k)
		all = append(all, *k)
	}
	return all
}

// Circuits is [Core.Circuits].
func (g *Gateway) Circuits() []api.Circuit { return read(g, (*Core).Circuits) }

// Warmups plans a device's openings on some dates, if it exists. It gives none unless
// its schedule has ready, or its circuit has a limit.
func (g *Gateway) Warmups(id devices.ID, first schedule.Date, days int) ([]api.Warmup, bool) {
	outlook, exists := find(g, id, func(c *Core, id devices.ID) (heating.Outlook, bool) {
		u := c.units.byID[id]
		if u == nil {
			return heating.Outlook{}, false
		}
		return u.heater.Outlook(c.settings.earliest(), c.catalog.Followed), true
	})
	return outlook.Warmups(first, days), exists
}

func (s *Settings) earliest() time.Duration { return cmp.Or(s.Earliest, devices.DefaultEarliest) }
