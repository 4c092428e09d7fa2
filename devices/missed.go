package devices

import (
	"cmp"
	"time"
)

// A press off may come while the gateway cannot hear it, or look like a restart. A
// device that names what last moved it still tells of that, until it is sent on. So
// does one that is off although it has had power ever since its on. Either is asked first.

// question is how far that has come.
type question uint8

const (
	noQuestion question = iota
	questionDue
	// questionSent is asked once more, since a device says that it is online before it listens.
	questionSent
	questionRepeated
)

// CanBeAsked says that its devices may be able to tell of such a press.
func (p *Profile) CanBeAsked() bool {
	return (p.NamesPresses() && p.Spec.QueryTopic != "") || p.Spec.UptimeTopic != ""
}

// Question gives the message whose answer may tell of a press.
func (p *Profile) Question(c *Command) Message {
	if p.Spec.UptimeTopic != "" {
		return p.fill(p.uptimeQuery, c)
	}
	return p.fill(p.query, c)
}

// OnAt gives a time since which the device has been on, unless someone has switched it off.
func (r *Relay) OnAt() (time.Duration, bool) { return r.onAt, r.onAt != 0 }

// Resume takes that time from an earlier run.
func (r *Relay) Resume(onAt time.Duration) { r.question, r.onAt = questionDue, min(-1, onAt) }

// Pause wants an off that a press would outlast, so a press before it is still asked about.
func (r *Relay) Pause(now time.Duration) {
	question, onAt, keptPower := r.question, r.onAt, r.keptPower
	r.Want(now, Off, time.Time{})
	r.question, r.onAt, r.keptPower = question, onAt, keptPower
}

// OffUnexplained says that it has confirmed an off, and let the question ahead of that go unanswered.
func (r *Relay) OffUnexplained(now time.Duration) bool {
	return r.wanted == Off && r.confirmed && now > r.nextTry+time.Second
}

// ForgetOn ends the question of a press.
func (r *Relay) ForgetOn() { r.question, r.onAt, r.keptPower = noQuestion, 0, false }

// noteOn takes a live on. The report may have been long on its way, though not since before the command that it answers.
func (r *Relay) noteOn(now time.Duration) {
	const longestWay = 30 * time.Second
	at := now - longestWay
	if r.waiting {
		at = max(at, r.waitingSince)
	}
	r.onAt = cmp.Or(r.onAt, at, 1)
}

// offArrived takes an off that may answer the gateway's own. Only a question that went ahead of that can tell more.
func (r *Relay) offArrived() {
	r.offUnanswered = false
	if r.question == noQuestion {
		r.ForgetOn()
	}
}

// lostTouch is told whether an answer could have gone unheard.
func (r *Relay) lostTouch(unheard bool) {
	if (r.wanted == Off || r.offUnanswered) && r.waiting && unheard {
		r.ForgetOn() // it may have obeyed the off
	}
	if r.keptPower = false; r.onAt != 0 {
		r.question = questionDue
	}
}

// AsksFirst says that the next message is to be [Profile.Question] in place of the command.
func (r *Relay) AsksFirst(profile *Profile) bool {
	return (r.question == questionDue || r.question == questionSent) && r.onAt != 0 && profile.CanBeAsked()
}

// Asked records that query. An on follows its answer, or the time for one. An off does not wait.
func (r *Relay) Asked(now time.Duration, policy *Policy) {
	if r.wanted == Off {
		r.question = questionRepeated
	} else {
		r.question, r.nextTry = r.question+1, now+policy.RetryFirst/2
	}
}

// commanded ends the asking at an on. While it is unanswered, the question goes ahead of each
// off, and of the on that follows, so that its answer is never the doing of that off.
func (r *Relay) commanded() {
	if r.wanted == On {
		r.question = noQuestion
	}
	r.question = min(r.question, questionDue)
}

// Ran takes the device's word on how long it has run with nothing of its own to switch it off. Its next report is judged by that.
func (r *Relay) Ran(now, uptime time.Duration) {
	since := now - r.onAt
	r.keptPower = r.onAt != 0 && uptime > since+since/10_000+time.Second // its clock may run a little fast
	if !r.keptPower {
		r.onAt = 0
	}
}

// unexplained says that only the device's uptime could tell this off from a press.
func (report Report) unexplained() bool {
	return report.State == Off && report.Mover == UnknownMover && report.TellsUptime
}

// tellsOfPress takes a live report, and says if it shows a press off since the on.
func (r *Relay) tellsOfPress(now time.Duration, report Report, policy *Policy) bool {
	open := r.onAt != 0 && (r.wanted == On || r.question != noQuestion)
	if open && report.unexplained() && !r.keptPower && r.question != noQuestion {
		return false // some give their state as they connect, before they can be asked
	}
	pressed := open && ((report.unexplained() && r.keptPower) || (report.State == Off && report.Mover == Person))
	if r.question >= questionSent && r.wanted == On {
		r.nextTry = now
	}
	r.question, r.keptPower = noQuestion, false
	if report.State == Off {
		r.onAt = 0
	} else if r.wanted == On {
		r.noteOn(now)
	}
	return pressed && !report.NotAPress && !policy.Enforce
}
