package devices

import "time"

// A press off may come while the gateway cannot hear it. A device that names what
// last moved it still tells of that, until it is sent on. So does one that is off
// although it has had power ever since it said on. Either is asked first.

// inquiry is how far that has come since an on was confirmed.
type inquiry uint8

const (
	notOn inquiry = iota
	wasOn
	questionDue
	// questionSent is asked once more, since a device says that it is online before it listens.
	questionSent
	questionRepeated
)

// CanBeAsked says that its devices may be able to tell of such a press.
func (p *Profile) CanBeAsked() bool {
	return (p.NamesPresses() && p.Spec.QueryTopic != "") || p.Spec.UptimeTopic != ""
}

// Reached says that a later run, if it finds the device off, may ask it about a press since now.
func (r *Relay) Reached(profile *Profile) bool {
	return r.inquiry != notOn && (profile.NamesPresses() || (r.wanted == On && r.confirmed))
}

// Resume says that the on which the rules want began in an earlier run. onAt, unless 0, is when the device is known to have been on.
func (r *Relay) Resume(onAt time.Duration) { r.inquiry, r.onAt = questionDue, onAt }

// Pause wants an off that only interrupts an on, so a press before it is still asked about.
func (r *Relay) Pause(now time.Duration) {
	inquiry := r.inquiry
	r.Want(now, Off, time.Time{})
	r.inquiry = inquiry
}

func (r *Relay) lostTouch() {
	r.keptPower = false
	if r.inquiry != notOn {
		r.inquiry = questionDue
	}
}

// AsksFirst says that the next message is to be [Profile.Question] in place of the command.
func (r *Relay) AsksFirst(profile *Profile) bool {
	return (r.inquiry == questionDue || r.inquiry == questionSent) && profile.CanBeAsked() && (profile.NamesPresses() || r.onAt != 0)
}

// Question gives the message whose answer may tell of a press.
func (p *Profile) Question(c *Command) Message {
	if p.Spec.UptimeTopic != "" {
		return p.fill(p.uptimeQuery, c)
	}
	return p.fill(p.query, c)
}

// Asked records that query. An on follows its answer, or the time for one. An off does not wait.
func (r *Relay) Asked(now time.Duration, policy *Policy) {
	if r.wanted == Off {
		r.inquiry = questionRepeated
	} else {
		r.inquiry, r.nextTry = r.inquiry+1, now+policy.RetryFirst/2
	}
}

// commanded ends the asking. An off that may have arrived also explains any later report of off.
func (r *Relay) commanded() {
	if r.wanted == Off && r.inquiry == wasOn && !r.Absent() {
		r.inquiry = notOn
	}
	r.inquiry = min(r.inquiry, wasOn)
}

// Ran takes the device's word on how long it has run with nothing of its own to switch it off. Its next report is judged by that.
func (r *Relay) Ran(now, uptime time.Duration) {
	// Its clock may run a little fast, and its on may have been long on the way.
	r.keptPower = r.onAt != 0 && uptime > (now-r.onAt)*101/100+30*time.Second
	if !r.keptPower {
		r.onAt = 0
	}
}

// tellsOfPress takes a live report, and says if it shows a press off since the on.
func (r *Relay) tellsOfPress(now time.Duration, report Report, policy *Policy) bool {
	unexplained := report.State == Off && report.Mover == UnknownMover
	if unexplained && report.UptimeFollows && !r.keptPower && r.onAt != 0 && r.inquiry >= questionDue {
		return false // some give their state as they connect, before they can be asked
	}
	pressed := (unexplained && r.keptPower) || (report.State == Off && report.Mover == Person)
	r.keptPower, r.onAt = false, 0
	if report.State == On {
		r.onAt = max(1, now)
	}
	if r.inquiry == notOn {
		return false
	}
	if r.inquiry >= questionSent {
		r.nextTry = now
	}
	r.inquiry = wasOn
	return pressed && !r.confirmed && !report.NotAPress && !policy.Enforce
}
