package gateway

import (
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// DeviceStatus is one device as MQTT and the command line show it. Unknown
// values are null.
type DeviceStatus struct {
	Device    devices.ID     `json:"device"`
	Wanted    devices.State  `json:"wanted"`
	Reason    devices.Reason `json:"reason"`
	Reported  devices.State  `json:"reported"`
	Confirmed bool           `json:"confirmed"`
	Online    *bool          `json:"online"`
	Next      *Edge          `json:"next"`
	Revision  *int64         `json:"revision"`
	Modified  bool           `json:"modified"`
	ETag      ETag           `json:"etag"`

	Name    *string              `json:"name"`
	Group   *devices.GroupName   `json:"group"`
	Circuit *devices.CircuitName `json:"circuit"`
	Profile devices.ProfileName  `json:"profile"`
	// Starts estimates when a device that waits for its circuit, or is flapping, is switched on.
	Starts *time.Time `json:"starts"`
	// Note is the lock's note, or the fault's cause.
	Note *string `json:"note"`
	devices.Readings
}

// Edge is a change of the wanted state.
type Edge struct {
	At    time.Time     `json:"at"`
	State devices.State `json:"state"`
}

// Status is the gateway as a whole.
type Status struct {
	ID           string `json:"id"`
	Online       bool   `json:"online"`
	Version      string `json:"version"`
	Timezone     string `json:"timezone"`
	Devices      int    `json:"devices"`
	ClockTrusted bool   `json:"clock_trusted"`
	// Alerts lists the most important. AlertCounts counts them all.
	Alerts      []Alert           `json:"alerts"`
	AlertCounts map[AlertKind]int `json:"alert_counts"`
}

// listedAlerts is the most alerts that Status lists.
const listedAlerts = 1000

// Status describes the gateway.
func (g *Gateway) Status() (status Status) {
	g.View(func(c *Core) { status = c.Status() })
	return status
}

// Status is [Gateway.Status].
func (c *Core) Status() Status { return c.status(listedAlerts) }

func (c *Core) status(alerts int) Status {
	return Status{
		ID:           c.settings.ID,
		Online:       c.requestLinkUp,
		Version:      c.settings.Version,
		Timezone:     c.settings.Zone.String(),
		Devices:      len(c.byID),
		ClockTrusted: c.trust.trusted,
		Alerts:       c.firstAlerts(alerts),
		AlertCounts:  c.AlertCounts(),
	}
}

// AlertCounts counts the standing alerts of each kind that has any.
func (c *Core) AlertCounts() map[AlertKind]int { return maps.Clone(c.alerts.counts) }

// DeviceStatus describes one device, if it exists.
func (c *Core) DeviceStatus(id devices.ID) (DeviceStatus, bool) {
	u := c.byID[id]
	if u == nil {
		return DeviceStatus{}, false
	}
	return c.statusOf(u), true
}

// DeviceIDs lists the devices, in no order.
func (c *Core) DeviceIDs() []devices.ID {
	ids := make([]devices.ID, 0, len(c.byID))
	for id := range c.byID {
		ids = append(ids, id)
	}
	return ids
}

func (c *Core) statusOf(u *unit) DeviceStatus {
	if u.reason == "" {
		c.look(u) // the start's sweep has yet to reach it
	}
	revision := c.revisions[store.ScheduleOf(u.ID)]
	status := DeviceStatus{
		Device:    u.ID,
		Wanted:    u.relay.Wanted(),
		Reason:    u.reason,
		Reported:  u.relay.Reported(),
		Confirmed: c.isConfirmed(u),
		Next:      c.nextEdge(u),
		Revision:  revision.Number,
		Modified:  revision.Modified,
		ETag:      u.etag(),
		Name:      unlessEmpty(u.Name),
		Group:     unlessEmpty(u.Group),
		Circuit:   unlessEmpty(u.Circuit),
		Profile:   u.Profile,
		Starts:    c.startOf(u),
	}
	if u.Lock != nil {
		status.Note = unlessEmpty(u.Lock.Note)
	} else if u.memory.Fault != nil {
		status.Note = &u.memory.Fault.Cause
	}
	if u.meter != nil {
		status.Readings = u.meter.Latest
	}
	if presence := u.relay.Presence(); presence != devices.Unannounced {
		status.Online = new(presence == devices.Online)
	}
	return status
}

// isConfirmed is false while nothing can be heard, since the device may have changed.
func (c *Core) isConfirmed(u *unit) bool { return c.deviceLinkUp && u.relay.Confirmed() }

func unlessEmpty[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

// Statuses describes every device, in order of id.
func (g *Gateway) Statuses() []DeviceStatus {
	ids := g.deviceIDs()
	slices.Sort(ids)
	return describeEach(g, ids, (*Core).statusOf)
}

func (g *Gateway) deviceIDs() (ids []devices.ID) {
	g.View(func(c *Core) { ids = c.DeviceIDs() })
	return ids
}

// describeEach works in slices, so a long list delays no command. It leaves out devices that have gone meanwhile.
func describeEach[T any](g *Gateway, ids []devices.ID, describe func(*Core, *unit) T) []T {
	all := make([]T, 0, len(ids))
	for chunk := range slices.Chunk(ids, sliceSize) {
		g.View(func(c *Core) {
			for _, id := range chunk {
				if u := c.byID[id]; u != nil {
					all = append(all, describe(c, u))
				}
			}
		})
	}
	return all
}

// OfflineStatus is the status of a gateway that is away: its will.
func (g *Gateway) OfflineStatus() (payload []byte) {
	g.View(func(c *Core) {
		payload = encode(struct {
			ID      string `json:"id"`
			Online  bool   `json:"online"`
			Version string `json:"version"`
		}{ID: c.settings.ID, Version: c.settings.Version})
	})
	return payload
}
