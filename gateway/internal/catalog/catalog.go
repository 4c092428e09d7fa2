// Package catalog holds what requests have said: groups, calendars, revisions
// and the profiles in use. A request is staged in a [Draft], which becomes the
// catalog's state once it is on disk.
package catalog

import (
	"iter"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Settings is the part of the configuration that the catalog depends on.
type Settings struct {
	Topics api.Topics
	// Calendars is for the schedules that name none.
	Calendars   []schedule.CalendarName
	Profiles    devices.Profiles
	LongestHold time.Duration
	Earliest    time.Duration
	// Circuits has the staggers of those that are configured.
	Circuits map[devices.CircuitName]time.Duration
	MaxWatts map[devices.CircuitName]int
	// Embedded says that the local broker is the embedded one, and ZoneUnset that the zone is the box's.
	Embedded, ZoneUnset bool
}

// Devices is how the catalog sees the live devices, so that rows are not held twice.
type Devices interface {
	// Row gives a copy, or nil if there is no such device.
	Row(devices.ID) *store.DeviceRow
	// At gives the device or the release that has a command topic, if either does.
	At(topic string) (*store.DeviceRow, *store.Release)
	// Seconds gives the other devices that have it. Only a start can put them there.
	Seconds(topic string) []devices.ID
	// Mute says that a device cannot be switched: its profile is gone, or it is second on its plug.
	Mute(devices.ID) bool
	Count() (devices, releases int)
	All() iter.Seq[*store.Device]
	// Warmup gives a device's planned start, or nil if it has none yet.
	Warmup(devices.ID) *rules.Warmup
}

// Catalog is the committed state.
type Catalog struct {
	reader
	// CalendarsChanged says that their alerts need another look. Its reader lowers it.
	CalendarsChanged bool
}

// state is what a catalog and its drafts share. Only a commit changes it.
type state struct {
	settings  Settings
	clock     *clock.Timeline
	devices   Devices
	committed *reader

	site         store.Site
	profiles     profiles
	groups       map[devices.GroupName]*schedule.Schedule
	groupMembers map[devices.GroupName]map[devices.ID]struct{} // a group needs neither these nor a schedule to exist
	calendars    map[schedule.CalendarName]*schedule.Calendar
	calendarUses map[schedule.CalendarName]int // by stored schedules
	revisions    map[store.Target]store.Revision
	tombstones   int // revisions of deleted targets
	repeats      repeats

	vacated         map[string]*store.Vacated // by command topic
	passedOn        []string                  // those that a device has taken over, and that the disk still has
	forgetVacatedAt clock.Instant
}

// New starts from a stored state, which it takes over. The devices then join by Move.
func New(timeline *clock.Timeline, live Devices, snapshot *store.Snapshot) *Catalog {
	c := &Catalog{reader: reader{state: &state{
		clock: timeline, devices: live, site: snapshot.Site, profiles: newProfiles(snapshot.Profiles),
		groups: snapshot.Groups, groupMembers: map[devices.GroupName]map[devices.ID]struct{}{},
		calendars: snapshot.Calendars, calendarUses: map[schedule.CalendarName]int{},
		vacated: snapshot.Vacated, revisions: snapshot.Revisions, repeats: newRepeats(snapshot.Applied, timeline.LastRun().Seen),
	}}}
	c.committed = &c.reader
	for _, s := range c.groups {
		c.moveUses(nil, s)
	}
	for _, revision := range c.revisions {
		if revision.Deleted != 0 {
			c.tombstones++
		}
	}
	return c
}

// Move follows a live device from one description to another. Either may be nil.
func (c *Catalog) Move(from, to *store.Device) {
	var before, after *schedule.Schedule
	if from != nil {
		before = from.Schedule
		delete(c.groupMembers[from.Group], from.ID)
		if len(c.groupMembers[from.Group]) == 0 {
			delete(c.groupMembers, from.Group)
		}
	}
	if to != nil {
		after = to.Schedule
	}
	if to != nil && to.Group != "" {
		if c.groupMembers[to.Group] == nil {
			c.groupMembers[to.Group] = map[devices.ID]struct{}{}
		}
		c.groupMembers[to.Group][to.ID] = struct{}{}
	}
	c.moveUses(before, after)
}

func namedBy(s *schedule.Schedule) []schedule.CalendarName {
	if s == nil {
		return nil
	}
	return s.Calendars
}

func (c *Catalog) moveUses(old, s *schedule.Schedule) {
	for _, name := range namedBy(s) {
		c.calendarUses[name]++
		c.CalendarsChanged = c.CalendarsChanged || c.calendarUses[name] == 1
	}
	for _, name := range namedBy(old) {
		c.calendarUses[name]--
		if c.calendarUses[name] == 0 {
			delete(c.calendarUses, name)
			c.CalendarsChanged = true
		}
	}
}

// Dirty says that the disk lacks something that no request will bring.
func (c *Catalog) Dirty() bool { return len(c.profiles.unsaved)+len(c.passedOn) > 0 }

// Begin starts the draft of the next commit, with what the catalog itself wants saved.
func (c *Catalog) Begin() *Draft {
	d := c.Trial()
	d.Batch.Profiles, c.profiles.unsaved = c.profiles.unsaved, nil
	for _, topic := range c.passedOn {
		d.Batch.Vacated[topic] = nil
	}
	c.repeats.forgetOld(c.clock)
	d.Batch.Applied = c.repeats.Unsaved()
	d.forgetTombstones()
	d.forgetVacated()
	return d
}

// Committed makes a batch the committed state, devices aside, if it was written.
func (c *Catalog) Committed(b *store.Batch, err error) {
	if err != nil {
		c.profiles.keep(b.Profiles)
		return
	}
	for target, revision := range b.Revisions {
		c.setRevision(target, revision)
	}
	c.repeats.committed(b.Applied)
	if b.Site != nil {
		c.site, c.CalendarsChanged = *b.Site, true
	}
	c.passedOn = nil
	for topic, left := range b.Vacated {
		putOrDelete(c.vacated, topic, left)
	}
	for name, s := range b.Groups {
		c.moveUses(c.groups[name], s)
		putOrDelete(c.groups, name, s)
	}
	for name, calendar := range b.Calendars {
		putOrDelete(c.calendars, name, calendar)
		c.CalendarsChanged = true
	}
}

func putOrDelete[K comparable, V any](m map[K]*V, key K, value *V) {
	if value == nil {
		delete(m, key)
	} else {
		m[key] = value
	}
}
