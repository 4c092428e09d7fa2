package devices

import "time"

const (
	// A device is switched on again at once freeRelapses times in flapWindow.
	// It stops flapping when it has lasted that long.
	freeRelapses = 3
	flapWindow   = 5 * time.Minute
)

// trouble is what is remembered of a device that has left its wanted state.
type trouble struct {
	strayed   bool
	lastStray time.Duration

	offlineSince time.Duration
	repeatDue    bool // its bridge has started, and it has not reported since
	disputed     bool // power flows, whatever it says

	relapses  []time.Duration // the latest few, oldest first
	flaps     int             // relapses beyond the free ones
	restUntil time.Duration   // no on goes before this

	flips, drops Chatter // of its relay, and of its connection
}

func (r *Relay) troubles() *trouble {
	if r.trouble == nil {
		r.trouble = new(trouble)
	}
	return r.trouble
}

// fallBack makes a command due again. One relapse is counted for each on that
// did not last, however many messages tell of it.
func (r *Relay) fallBack(now time.Duration, policy *Policy) {
	r.Resend(now)
	if r.wanted == On && r.sentOn {
		r.relapse(now, policy)
	}
}

func (r *Relay) relapse(now time.Duration, policy *Policy) {
	r.sentOn, r.mayHaveFallen = false, false
	t := r.troubles()
	if now >= t.steadyAt() {
		t.flaps = 0
	}
	if t.flaps > 0 || (len(t.relapses) == freeRelapses && now-t.relapses[0] < flapWindow) {
		t.flaps++
		t.restUntil = now + policy.backoff(t.flaps)
	}
	t.relapses = append(t.relapses[max(0, len(t.relapses)+1-freeRelapses):], now)
}

// Flapping says the device chatters, or keeps falling back and is being switched on slowly.
func (r *Relay) Flapping(now time.Duration) bool { return now < r.CalmAt() }

// CalmAt is when the device stops counting as flapping; 0 if it does not.
func (r *Relay) CalmAt() time.Duration {
	t := r.trouble
	if t == nil {
		return 0
	}
	return max(t.steadyAt(), t.flips.calmAt, t.drops.calmAt)
}

func (t *trouble) fellLately(now time.Duration) bool {
	return now < t.steadyAt() || (len(t.relapses) > 0 && now-t.relapses[len(t.relapses)-1] < flapWindow)
}

func (t *trouble) steadyAt() time.Duration {
	if t.flaps == 0 {
		return 0
	}
	return t.restUntil + flapWindow
}
