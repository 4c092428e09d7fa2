package gateway

import (
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/wheel"
)

// hub is the devices whose topics have one root: those behind a bridge, or
// the switches of one node.
type hub struct {
	root  devices.Address
	units []*unit

	bridge       devices.Presence
	offlineSince instant
	drops        devices.Chatter
	timer        wheel.Handle
}

func rootOf(u *unit) (root devices.Address, ok bool) {
	if u.profile != nil {
		root = devices.Address{Profile: u.Profile, Topic: u.profile.Root(u.Topic)}
	}
	return root, root.Topic != ""
}

func (c *Core) joinHub(u *unit) {
	root, ok := rootOf(u)
	if !ok {
		return
	}
	h := c.routes.hubs[root]
	if h == nil {
		h = &hub{root: root}
		c.routes.hubs[root] = h
	}
	h.units = append(h.units, u)
	if h.bridge == devices.Offline {
		u.relay.AnnounceBridge(c.uptime, h.bridge, true, &c.settings.Policy)
	}
}

func (c *Core) leaveHub(u *unit) {
	root, ok := rootOf(u)
	if !ok {
		return
	}
	h := c.routes.hubs[root]
	if h.units = slices.DeleteFunc(h.units, func(other *unit) bool { return other == u }); len(h.units) == 0 {
		delete(c.routes.hubs, root)
		c.wheel.Cancel(h.timer)
		c.clear(h.alert())
	}
}

func (h *hub) hear(c *Core, reading devices.Reading, retained bool) {
	if reading.Bridge != devices.Unannounced && reading.Bridge != h.bridge {
		h.bridge, h.offlineSince = reading.Bridge, c.uptime
		if h.bridge == devices.Offline {
			h.drops.Upset(c.uptime)
		}
		h.ring(c)
	}
	for _, u := range slices.Clone(h.units) { // an orphan may leave on hearing
		c.hear(u, reading, retained)
	}
}

// ring raises the one alert that stands for all the devices behind a bridge.
// It stands for as long as the bridge keeps coming and going.
func (h *hub) ring(c *Core) {
	switch due := h.offlineSince + offlineAfter; {
	case h.bridge == devices.Online && c.uptime < h.drops.CalmAt():
		c.arm(&h.timer, h, h.drops.CalmAt())
	case h.bridge == devices.Online:
		c.clear(h.alert())
	case h.bridge == devices.Unannounced:
	case c.uptime < due:
		c.arm(&h.timer, h, due)
	default:
		c.raise(h.alert(), "")
	}
}

func (h *hub) alert() alertID { return alertID{kind: AlertOffline, subject: h.root.Topic} }
