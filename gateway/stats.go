package gateway

import (
	"slices"
	"time"
)

// Stats counts what the gateway has done since it started.
type Stats struct {
	Commands, Retries, Confirmations uint64
	// Lateness is from a timed change of the wanted state to its command. One that waits for its circuit is left out.
	Lateness Histogram
	// CommitTime is how long the disk took over each commit.
	CommitTime Histogram

	// As they are now:
	Timers                      int
	DeviceLinkUp, RequestLinkUp bool
}

// HistogramBounds are the upper ends of a Histogram's buckets.
var HistogramBounds = [...]time.Duration{
	time.Millisecond, 2 * time.Millisecond, 5 * time.Millisecond, 20 * time.Millisecond, 50 * time.Millisecond,
	200 * time.Millisecond, time.Second, 5 * time.Second, time.Minute,
}

// Histogram counts durations. Its last bucket has those beyond every bound.
type Histogram struct {
	Buckets [len(HistogramBounds) + 1]uint64
	Seconds float64 // their sum
}

func (h *Histogram) observe(d time.Duration) {
	bucket, _ := slices.BinarySearch(HistogramBounds[:], d)
	h.Buckets[bucket]++
	h.Seconds += d.Seconds()
}

// Stats gives the counts so far.
func (c *Core) Stats() Stats {
	stats := c.stats
	stats.Timers, stats.DeviceLinkUp, stats.RequestLinkUp = c.wheel.Len(), c.deviceLinkUp, c.requestLinkUp
	return stats
}

// countCommand comes before the relay learns of the command.
func (c *Core) countCommand(u *unit) {
	if c.stats.Commands++; u.relay.Attempts() > 0 {
		c.stats.Retries++
	}
	if u.onEdge {
		u.onEdge = false
		c.stats.Lateness.observe(c.uptime - u.edge)
	}
}
