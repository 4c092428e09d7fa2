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

// Resume says that the on which is now wanted began in an earlier run. onAt, unless 0, is when the device is known to have been on.
func (r *Relay) Resume(onAt time.Duration) { r.inquiry, r.onAt = questionDue, onAt }

func (r *Relay) lostTouch() {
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
	topic, payload, _ := p.Query(c)
	return Message{topic, payload}
}

// Asked records that query. The command follows its answer, or the time for one.
func (r *Relay) Asked(now time.Duration, policy *Policy) {
	r.inquiry, r.nextTry = r.inquiry+1, now+policy.RetryFirst/2
}

// tellsOfPress takes a live report, and says if it shows a press off since the on.
func (r *Relay) tellsOfPress(now time.Duration, report Report, policy *Policy) bool {
	// A device's clock may run a little fast.
	keptPower := r.onAt != 0 && report.Uptime > (now-r.onAt)*101/100+time.Second
	if r.onAt = 0; report.State == On {
		r.onAt = max(1, now)
	}
	if r.inquiry == notOn {
		return false
	}
	if r.inquiry >= questionSent {
		r.nextTry = now
	}
	r.inquiry = wasOn
	return !r.confirmed && report.State == Off && (report.Mover == Person || (report.Mover == UnknownMover && keptPower)) && !report.NotAPress && !policy.Enforce
}
