package clock

import (
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

// Instant is a point on the gateway's own timeline, on which the wheel and all
// back-offs run. It keeps the wall clock's pace, so drift cannot move an edge,
// but leaves out its steps, so it never jumps.
type Instant = time.Duration

// Never is later than any other instant.
const Never = Instant(1<<63 - 1)

// stepThreshold is how far the two clocks may part between readings, beyond
// any plausible drift, before the wall clock counts as having been set.
const stepThreshold = 250 * time.Millisecond

// Timeline is the present, as last read. Only Set changes its time.
type Timeline struct {
	Wall   time.Time
	Uptime Instant
	Zone   *time.Location
	// Others, unless nil, does what is due meanwhile: see GiveWay.
	Others func()

	last Now
	trust
}

// Slept gives for how long the machine was suspended before a new reading; 0 if it was not.
func (t *Timeline) Slept(now Now) time.Duration {
	if slept := now.Asleep - t.last.Asleep; slept > stepThreshold {
		return slept
	}
	return 0
}

// Set takes a new reading, and says by how much the wall clock was set, if it was.
func (t *Timeline) Set(now Now) (step time.Duration, stepped bool) {
	wall, elapsed := now.Wall.Sub(t.Wall), now.Elapsed-t.last.Elapsed
	t.Wall, t.last = now.Wall, now
	if wall < 0 || (wall-elapsed).Abs() > stepThreshold+elapsed/50 {
		t.Uptime += elapsed
		return wall - elapsed, true
	}
	t.Uptime += wall
	return 0, false
}

// InstantOf places a wall time on the timeline, as the clock now stands.
func (t *Timeline) InstantOf(wall time.Time) Instant { return t.Uptime + wall.Sub(t.Wall) }

// WallOf is the reverse of InstantOf.
func (t *Timeline) WallOf(at Instant) time.Time { return t.Wall.Add(at - t.Uptime) }

// Local gives a time as it is shown: in the gateway's zone, to the second.
func (t *Timeline) Local(wall time.Time) time.Time { return wall.Truncate(time.Second).In(t.Zone) }

// Today is the date in the gateway's zone.
func (t *Timeline) Today() schedule.Date { return schedule.DateOf(t.Wall, t.Zone) }

// GiveWay parts two steps of long work. Time may pass in it, timers ring and
// commands go, but nothing else happens. Work that is timed on an untrusted clock
// gives no way, since a step would have to move it while it is half done.
func (t *Timeline) GiveWay() {
	if t.Others != nil && t.Trusted() {
		t.Others()
	}
}
