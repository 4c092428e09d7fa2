package devices

import "time"

// Relay tracks one switch: what is wanted, what it last said, and when it
// must be told again. Times are offsets on any clock that never steps. The
// zero value wants nothing and knows nothing.
type Relay struct {
	nextTry      time.Duration // meaningful while unconfirmed
	waitingSince time.Duration // when the first command that is still unanswered went
	unsettled    time.Duration // when it last came online, or was wanted otherwise
	onAt         time.Duration // see OnAt; 0 if there is none
	trouble      *trouble      // nil for a device that has behaved
	until        uint32        // Unix time at which the wanted on ends; 0 if unknown
	attempts     uint16        // commands sent since the last reason to send

	silences uint8 // commands sent since its last live report, counted up to two

	wanted, reported State
	question         question
	presence         Presence
	announces        bool // it has said at some time whether it is online
	cutOff           bool // its bridge is offline
	heard            bool // it has spoken live since it was last said to be offline
	cached           bool // its bridge has started since the last command, and may be repeating an old report
	live             bool // the report came live, since it and the gateway last connected
	contradicted     bool // a command for the other state has gone since the report
	sentOn           bool // an on has gone since it last fell back
	mayHaveFallen    bool // it has connected anew since an on, and has yet to say whether that lasted
	offUnanswered    bool // an off has gone since it last said off
	keptPower        bool // its uptime, just given, goes back to onAt
	confirmed        bool
	waiting          bool
	owed             bool
}

// Wanted is the state that the device should be in.
func (r *Relay) Wanted() State { return r.wanted }

// Until is the end of the wanted on as the device was told it; zero if it was not.
func (r *Relay) Until() time.Time {
	if r.until == 0 {
		return time.Time{}
	}
	return time.Unix(int64(r.until), 0)
}

// Reported is the state that the device last gave.
func (r *Relay) Reported() State { return r.reported }

// Believed is the reported state, unless that may be old: it came retained and
// was never confirmed, or the device has since let a command go unanswered.
func (r *Relay) Believed() State {
	if r.confirmed || (r.live && r.silences < 2) {
		return r.reported
	}
	return None
}

// Confirmed says the device reported the wanted state after the last command.
func (r *Relay) Confirmed() bool { return r.confirmed }

// KnownOn says that sending on cannot start a heater, since it is running.
func (r *Relay) KnownOn() bool { return r.reported == On && r.live && !r.contradicted && !r.cached }

// Attempts counts the commands sent since the last reason to send.
func (r *Relay) Attempts() int { return int(r.attempts) }

// WaitingSince gives how long commands have gone unconfirmed, if they have.
// A change of the wanted state does not restart the wait.
func (r *Relay) WaitingSince() (time.Duration, bool) { return r.waitingSince, r.waiting }

// Owed says the device may be on because of a command, with no off confirmed since.
func (r *Relay) Owed() bool { return r.owed }

// SetOwed takes on or writes off the duty to switch the device off.
func (r *Relay) SetOwed(owed bool) { r.owed = owed }

// Want sets the wanted state and its end, zero if unknown. A change in either
// makes a command due.
func (r *Relay) Want(now time.Duration, state State, until time.Time) {
	var end uint32
	if !until.IsZero() {
		end = uint32(until.Unix())
	}
	if state != On {
		r.ForgetOn()
	}
	if state != r.wanted {
		r.unsettled, r.sentOn, r.mayHaveFallen = now, false, false
		r.waiting = r.waiting && state != None
	}
	if state != r.wanted || end != r.until {
		r.wanted, r.until = state, end
		r.Resend(now)
	}
}

// Resend makes a command due, whatever the device said before.
func (r *Relay) Resend(now time.Duration) {
	r.confirmed, r.attempts, r.nextTry = false, 0, now
}

// NextTry returns when a command is due, if one will be.
func (r *Relay) NextTry() (time.Duration, bool) {
	// Presence may be out of date. So an absent device is still told once, and
	// an off is repeated until it is answered.
	pursued := r.wanted == Off && r.waiting
	if r.wanted == None || r.confirmed || (r.Absent() && r.attempts > 0 && !pursued) {
		return 0, false
	}
	if r.wanted == On && r.trouble != nil {
		return max(r.nextTry, r.trouble.restUntil), true
	}
	return r.nextTry, true
}

// Due says a command should go out now.
func (r *Relay) Due(now time.Duration) bool {
	at, ok := r.NextTry()
	return ok && at <= now
}

// NeedsQuery says the next command may change nothing, and so go unanswered
// unless the device is also asked for its state.
func (r *Relay) NeedsQuery() bool { return !r.live || r.reported == r.wanted || r.attempts > 0 }

// Sent records that the wanted state went out.
func (r *Relay) Sent(now time.Duration, policy *Policy) {
	if !r.waiting {
		r.waiting, r.waitingSince = true, now
	}
	r.attempts = max(r.attempts, r.attempts+1) // it stops at the most that it can count
	r.commanded()
	r.silences = min(2, r.silences+1)
	r.cached = r.cutOff
	r.nextTry = now + policy.backoff(int(r.attempts))
	r.owed = r.owed || r.wanted == On
	r.offUnanswered = r.offUnanswered || r.wanted == Off
	r.sentOn = r.sentOn || r.wanted == On
	r.contradicted = r.contradicted || r.wanted != r.reported
}

// TakeSilenceAsConsent confirms a device that answers only a change, if it is
// online and its last report is the wanted state. After a command for the other
// state, that takes a retry's time: the answer to that one may be on its way.
func (r *Relay) TakeSilenceAsConsent() {
	if r.attempts > 0 && r.reported == r.wanted && r.Presence() == Online && (!r.contradicted || r.attempts > 1) {
		r.confirm()
	}
}

func (r *Relay) confirm() {
	if r.isDisputed() && r.wanted == Off {
		return
	}
	r.confirmed, r.waiting, r.mayHaveFallen = true, false, false
	r.owed = r.owed && r.wanted == On
}
