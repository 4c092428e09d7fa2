package devices

import "time"

// strayWindow is how long a device that never announces itself is believed to
// have restarted only once.
const strayWindow = 10 * time.Minute

// Report is a state that a device gave.
type Report struct {
	State State
	// Retained says it may be of any age, so it confirms nothing.
	Retained bool
	// NotAPress says the caller knows that it is not to be taken for one.
	NotAPress bool
	// Announces says that its kind of device tells of a restart; see [Profile.Announces].
	Announces bool
	// Mover is what the device gave as the cause.
	Mover Mover
	// TellsUptime says that its kind of device is asked for that; see [Relay.Ran].
	TellsUptime bool
	// Unscheduled says that nothing would end an on which the gateway did not ask for.
	Unscheduled bool
}

// Report takes the state that the device gave, and says if a person chose it.
// A press becomes the wanted state, and is confirmed as it is.
func (r *Relay) Report(now time.Duration, report Report, policy *Policy) (pressed bool) {
	live := !report.Retained
	// A bridge that starts may repeat each device's last state, once.
	if live && r.trouble != nil && r.trouble.repeatDue {
		r.trouble.repeatDue, live = false, false
	}
	if live {
		r.silences, r.heard = 0, true
	}
	if live && r.reported != None && report.State != r.reported && report.State != r.wanted {
		r.troubles().flips.Upset(now)
	}
	if live && r.presence == Offline {
		r.presence = Online
	}
	if r.Presence() == Offline && !live {
		return false
	}
	cameOn := live && report.State == On && (r.reported == Off || (r.reported == None && report.Mover == Person))
	if live || report.State != r.reported {
		r.reported, r.live, r.contradicted = report.State, live, false
	}
	if live && report.State == Off && r.offUnanswered {
		r.offArrived()
	}
	onAt := r.onAt
	switch {
	case live && r.tellsOfPress(now, report, policy):
		onItsWay, unsettled := r.attempts > 0 && !r.confirmed, r.unsettled
		r.Want(now, Off, time.Time{})
		if !onItsWay {
			r.unsettled = unsettled // no command is needed, so pressing back counts at once
			r.confirm()
		}
		return true
	case report.State == r.wanted:
		if live && r.attempts > 0 {
			r.confirm()
		}
	case r.wanted == None && cameOn && report.Unscheduled:
		// If it is no press, the off that is now owed goes at once.
		r.owed = true
		if r.isPress(now, report, policy) {
			r.wanted = On
			r.noteOn(now)
			r.confirm()
			return true
		}
	case !r.confirmed:
		if live && r.mayHaveFallen {
			r.relapse(now, policy)
		}
	case live && r.isPress(now, report, policy) && !report.NotAPress:
		r.wanted, r.until, r.owed = report.State, 0, report.State == On
		if report.State == On {
			r.noteOn(now)
		}
		return true
	default:
		r.fallBack(now, policy)
		if live && onAt != 0 && report.unexplained() && !report.NotAPress && !policy.Enforce {
			r.question, r.onAt = questionDue, onAt
		}
	}
	return false
}

// isPress judges a confirmed device's report of the other state. Doubt ends in
// off: so a relay that chatters comes to rest in one pressed-off hold.
func (r *Relay) isPress(now time.Duration, report Report, policy *Policy) bool {
	t := r.troubles()
	repeated := t.strayed && now-t.lastStray < strayWindow
	t.strayed, t.lastStray = true, now
	switch {
	case policy.Enforce || report.Mover == Itself:
		return false
	case report.Mover == Person:
		return report.State == Off || now >= t.flips.calmAt
	case now-r.unsettled <= policy.Settle:
		return false
	case report.State == Off:
		return r.announces || repeated || report.Announces
	}
	return (r.announces || repeated) && now >= t.flips.calmAt
}
