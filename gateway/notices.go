package gateway

import (
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Notices is the way to the alerts that wait for each of [Settings.Destinations].
type Notices struct{ g *Gateway }

// Notices gives that way.
func (g *Gateway) Notices() Notices { return Notices{g} }

// Waiting gives a destination's notices, oldest first, and a channel that tells of any later one.
func (n Notices) Waiting(to string) (notices []*store.Notice, more <-chan struct{}) {
	n.g.with(func(c *Core) { notices, more = c.backlog.Waiting(to) })
	return notices, more
}

// Taken drops notices that a destination has taken.
func (n Notices) Taken(to string, notices []*store.Notice) {
	n.g.with(func(c *Core) { c.backlog.Taken(to, notices) })
}

// Trouble raises the alert about a destination, or with a nil cause clears it.
func (n Notices) Trouble(to string, cause error) {
	n.g.with(func(c *Core) {
		if c.backlog.Has(to) {
			c.alerts.Set(alerts.ID{Kind: api.AlertNotify, Subject: to}, words.Of(cause))
		}
	})
}

// watchSettings takes the destinations of new settings, and keeps an alert up for each of their mistakes.
func watchSettings(board *alerts.Board, backlog *alerts.Backlog, s *Settings) {
	backlog.Configure(s.Destinations)
	for _, id := range board.Standing(api.AlertNotify) {
		if !backlog.Has(id.Subject) {
			board.Clear(id)
		}
	}
	for _, id := range board.Standing(api.AlertConfig) {
		if s.Mistakes[id.Subject] == nil {
			board.Clear(id)
		}
	}
	for _, section := range sortedKeys(s.Mistakes) {
		board.Raise(alerts.ID{Kind: api.AlertConfig, Subject: section}, words.Of(s.Mistakes[section]))
	}
}
