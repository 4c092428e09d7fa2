package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

// The subjects of link alerts.
const (
	localLink = "local"
	cloudLink = "cloud"
	httpLink  = "http"
)

const (
	// linkGrace lets a broker restart without an alert.
	linkGrace = 5 * time.Second
	// linkSteady is how long a connection must last to count, so that one which
	// is cut again and again is one alert.
	linkSteady = 2 * time.Second
)

// linkWatch raises the one alert about a broker.
type linkWatch struct {
	subject       string
	up, troubled  bool
	upSince       instant
	troubledSince instant
	cause         string
	timer         wheel.Handle
}

func (w *linkWatch) ring(c *Core) {
	id, wake := alertID{kind: AlertLink, subject: w.subject}, never
	switch {
	case w.up && c.uptime < w.upSince+linkSteady:
		wake = w.upSince + linkSteady
	case w.up:
		w.troubled = false
		c.clear(id)
	case c.uptime < w.troubledSince+linkGrace:
		wake = w.troubledSince + linkGrace
	default:
		c.raise(id, w.cause)
	}
	c.arm(&w.timer, w, wake)
}

func (w *linkWatch) update(c *Core, up bool, cause error) {
	if up && !w.up {
		w.upSince = c.uptime
	}
	if !up && !w.troubled {
		w.troubled, w.troubledSince = true, c.uptime
	}
	if w.up = up; cause != nil {
		w.cause = cause.Error()
	}
	w.ring(c)
}

// deviceLinkChanged and requestLinkChanged tell the watches. With no cloud,
// both connections go to the local broker.
func (c *Core) deviceLinkChanged(cause error) {
	c.localWatch.update(c, c.deviceLinkUp && (c.requestLinkUp || c.settings.HasCloud), cause)
}

func (c *Core) requestLinkChanged(cause error) {
	if c.settings.HasCloud {
		c.cloudWatch.update(c, c.requestLinkUp, cause)
	} else {
		c.deviceLinkChanged(cause)
	}
}

func (c *Core) watchLinks() {
	c.localWatch.subject, c.cloudWatch.subject = localLink, cloudLink
	c.deviceLinkChanged(nil)
	c.requestLinkChanged(nil)
	if !c.settings.HasCloud {
		c.clear(alertID{kind: AlertLink, subject: cloudLink})
	}
}

// ConsoleServed reports why HTTP cannot be served, or with nil that nothing is wrong.
func (g *Gateway) ConsoleServed(failure error) { g.Trouble(AlertLink, httpLink, failure) }

// Trouble raises an alert about something outside the core, or with a nil cause
// clears it. Alerts outlive restarts, so whoever raises one reports at each start.
func (g *Gateway) Trouble(kind AlertKind, subject string, cause error) {
	g.with(func(c *Core) { c.trouble(alertID{kind: kind, subject: subject}, cause) })
}

func (c *Core) trouble(id alertID, cause error) {
	if cause == nil {
		c.clear(id)
	} else {
		c.raise(id, cause.Error())
	}
}
