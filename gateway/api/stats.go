package api

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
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
	ClockTrusted                bool
	Devices                     Counts
	Alerts                      map[AlertKind]int
}

// Counts counts the devices. Each is in one of the first three counts.
type Counts struct {
	WantedOn, WantedOff, LeftAlone int
	// Unconfirmed counts those that are wanted on or off, and have not said that they are.
	Unconfirmed int
	Offline     int
}

// Add counts one device.
func (c *Counts) Add(wanted devices.State, confirmed bool, presence devices.Presence) {
	*[...]*int{devices.None: &c.LeftAlone, devices.Off: &c.WantedOff, devices.On: &c.WantedOn}[wanted]++
	if wanted != devices.None && !confirmed {
		c.Unconfirmed++
	}
	if presence == devices.Offline {
		c.Offline++
	}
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

// Observe counts one.
func (h *Histogram) Observe(d time.Duration) {
	bucket, _ := slices.BinarySearch(HistogramBounds[:], d)
	h.Buckets[bucket]++
	h.Seconds += d.Seconds()
}
