package devices

import "time"

// Policy is the timing that all devices share.
type Policy struct {
	// An unconfirmed command is repeated after RetryFirst, doubling up to RetryMax.
	RetryFirst, RetryMax time.Duration
}

// backoff is the wait after the nth try, counted from one.
func (p *Policy) backoff(n int) time.Duration {
	wait := p.RetryFirst
	for ; n > 1 && wait < p.RetryMax; n-- {
		wait *= 2
	}
	return min(wait, p.RetryMax)
}

// Relay tracks one switch: what is wanted, what it last said, and when it
// must be told again. Times are offsets on any clock that never steps. The
// zero value wants nothing and knows nothing.
type Relay struct {
	until        int64         // Unix time at which the wanted on ends; 0 if unknown
	nextTry      time.Duration // meaningful while unconfirmed
	waitingSince time.Duration // when the first command that is still unanswered went
	offlineSince time.Duration
	attempts     int32 // commands sent since the last reason to send

	wanted, reported State
	presence         Presence
	confirmed        bool
	waiting          bool
	owed             bool
}

// Wanted is the state that the device should be in.
func (r *Relay) Wanted() State { return r.wanted }

// Reported is the state that the device last gave.
func (r *Relay) Reported() State { return r.reported }

// Presence is whether the device says it is connected.
func (r *Relay) Presence() Presence { return r.presence }

// Confirmed says the device reported the wanted state after the last command.
func (r *Relay) Confirmed() bool { return r.confirmed }

// WaitingSince gives how long commands have gone unconfirmed, if they have.
// A change of the wanted state does not restart the wait.
func (r *Relay) WaitingSince() (time.Duration, bool) { return r.waitingSince, r.waiting }

// OfflineSince is meaningful while the presence is Offline.
func (r *Relay) OfflineSince() time.Duration { return r.offlineSince }

// Owed says the device may be on because of a command, with no off confirmed since.
func (r *Relay) Owed() bool { return r.owed }

// SetOwed takes on or writes off the duty to switch the device off.
func (r *Relay) SetOwed(owed bool) { r.owed = owed }

// Want sets the wanted state and its end, zero if unknown. A change in either
// makes a command due.
func (r *Relay) Want(now time.Duration, state State, until time.Time) {
	var end int64
	if !until.IsZero() {
		end = until.Unix()
	}
	if state != r.wanted || end != r.until {
		r.wanted, r.until = state, end
		r.waiting = r.waiting && state != None
		r.Resend(now)
	}
}

// Resend makes a command due, whatever the device said before.
func (r *Relay) Resend(now time.Duration) {
	r.confirmed, r.attempts, r.nextTry = false, 0, now
}

// NextTry returns when a command is due, if one will be.
func (r *Relay) NextTry() (time.Duration, bool) {
	// An offline device is still told once, in case its presence is out of date.
	if r.wanted == None || r.confirmed || (r.presence == Offline && r.attempts > 0) {
		return 0, false
	}
	return r.nextTry, true
}

// Due says a command should go out now.
func (r *Relay) Due(now time.Duration) bool {
	at, ok := r.NextTry()
	return ok && at <= now
}

// Sent records that the wanted state went out.
func (r *Relay) Sent(now time.Duration, policy *Policy) {
	if !r.waiting {
		r.waiting, r.waitingSince = true, now
	}
	r.attempts++
	r.nextTry = now + policy.backoff(int(r.attempts))
	r.owed = r.owed || r.wanted == On
}

// Report takes the state that the device gave. A retained report may be of
// any age, so it confirms nothing.
func (r *Relay) Report(now time.Duration, state State, retained bool) {
	r.reported = state
	if !retained && r.presence == Offline {
		r.presence = Online
	}
	switch {
	case state == r.wanted && !retained && r.attempts > 0:
		r.confirmed, r.waiting = true, false
		r.owed = r.owed && state == On
	case state != r.wanted && r.confirmed:
		r.Resend(now)
	}
}

// Announce takes the device's word on its connection.
func (r *Relay) Announce(now time.Duration, presence Presence, retained bool) {
	was := r.presence
	r.presence = presence
	switch {
	case presence == Offline:
		r.reported, r.confirmed = None, false
		if was != Offline {
			r.offlineSince = now
		}
	case !retained || was == Offline:
		r.waiting = r.waiting && was != Offline
		r.Resend(now)
	}
}

// Reconnected says the gateway has a new connection, and so may have missed
// anything that the device said.
func (r *Relay) Reconnected(now time.Duration) {
	r.presence, r.waiting = Unannounced, false
	r.Resend(now)
}
