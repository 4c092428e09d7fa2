package gateway

import (
	"cmp"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// linkGrace lets a broker restart without an alert.
	linkGrace = 5 * time.Second
	// linkSteady is how long a connection must last to count, so that one which
	// is cut again and again is one alert.
	linkSteady = 2 * time.Second
)

// tell hears each alert that is raised or cleared.
func (c *Core) tell(e api.Event) {
	entry := store.Entry{Kind: api.EntryAlert, Device: e.Device, Detail: words.Say("history.alert", e.Kind, e.Problem)}
	if e.Event == api.EventCleared {
		entry.Kind = api.EntryCleared
		c.settings.Log.Info("alert cleared: "+e.Message, "kind", e.Kind)
	} else {
		c.settings.Log.Warn("alert: "+e.Message, "kind", e.Kind, "remedy", e.Remedy)
	}
	c.journal.Record(entry)
	c.publisher.outbox.post(store.OutboxItem{Event: encode(e)})
	name := ""
	if u := c.units.byID[e.Device]; u != nil {
		name = u.Name
	}
	c.backlog.Post(e, name)
}

// watchLinks raises the one alert about each broker. With no cloud, both connections go to the local one.
func (c *Core) watchLinks(deviceCause, requestCause error) {
	watch := func(subject string, up bool, cause error) {
		if id := (alerts.ID{Kind: api.AlertLink, Subject: subject}); up {
			c.alerts.Working(id, linkSteady)
		} else {
			c.alerts.Failing(id, linkGrace, words.Of(cause))
		}
	}
	if c.settings.HasCloud {
		watch("local", c.deviceLinkUp, deviceCause)
		watch("cloud", c.publisher.up, requestCause)
	} else {
		watch("local", c.deviceLinkUp && c.publisher.up, cmp.Or(deviceCause, requestCause))
		c.alerts.Clear(alerts.ID{Kind: api.AlertLink, Subject: "cloud"})
	}
}

// watchCalendars raises an alert on a calendar's last date, which is before it
// can miss a holiday.
func watchCalendars(board *alerts.Board, inUse map[schedule.CalendarName]*schedule.Calendar, now *clock.Timeline) {
	for _, name := range sortedKeys(inUse) {
		id := alerts.ID{Kind: api.AlertCalendar, Subject: string(name)}
		if inUse[name] == nil {
			board.Raise(id, words.Say("calendar.unimported"))
			continue
		}
		switch last, ok := inUse[name].Last(); {
		case !ok:
			board.Raise(id, words.Say("calendar.is_empty"))
		case !now.Trusted():
		case last <= now.Today():
			board.Raise(id, words.Say("calendar.last", last))
		default:
			board.Clear(id)
		}
	}
	for _, id := range board.Standing(api.AlertCalendar) {
		if _, used := inUse[schedule.CalendarName(id.Subject)]; !used {
			board.Clear(id)
		}
	}
}

// watchBridges keeps an alert up while bridged devices that were stored under another broker are on the embedded one.
func (c *Core) watchBridges() {
	id := alerts.ID{Kind: api.AlertLink, Subject: string(catalog.BridgeProfile)}
	if c.settings.Embedded && slices.ContainsFunc(c.units.all, func(u *unit) bool { return !u.released && u.Profile == catalog.BridgeProfile }) {
		c.alerts.Raise(id, words.Phrase{})
	} else {
		c.alerts.Clear(id)
	}
}
