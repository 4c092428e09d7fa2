package gateway

import "github.com/tapwheel/tapwheel/devices"

// Announcer describes devices to another system, in retained messages on the
// requests' broker. Its methods must be quick, and depend only on their arguments.
type Announcer interface {
	Topic(id devices.ID) string
	Announcement(id devices.ID, name string) []byte
}

// dueAnnouncement gives a device's announcement, if this connection has not carried it as it now is.
func (c *Core) dueAnnouncement(u *unit) (Publication, bool) {
	announcer := c.settings.Announcer
	if announcer == nil {
		return Publication{}, false
	}
	name := fingerprint([]byte(u.Name))
	if name == u.announced {
		return Publication{}, false
	}
	u.announced = name
	return retained(announcer.Topic(u.ID), announcer.Announcement(u.ID, u.Name)), true
}

// beforeClearing gives the message, if one is still due, that precedes the
// status in the letter about a deleted device. The announcement is cleared
// first, so that its reader never meets an empty status.
func (c *Core) beforeClearing(id devices.ID) (Publication, bool) {
	o := &c.outbox
	if u := c.byID[id]; u != nil {
		return c.dueAnnouncement(u)
	}
	if id == "" || c.settings.Announcer == nil || o.withdrawnBelow > o.next {
		return Publication{}, false
	}
	o.withdrawnBelow = o.next + 1
	return retained(c.settings.Announcer.Topic(id), nil), true
}
