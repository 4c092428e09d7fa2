package devices

import "time"

// A press off may come while the gateway cannot hear it. A device that names what
// last moved it still tells of that, until it is sent on. So it is asked first.

// inquiry is how far that has come since an on was confirmed.
type inquiry uint8

const (
	notOn inquiry = iota
	wasOn
	questionDue
	questionSent
)

// Resume says that the on which is now wanted began in an earlier run.
func (r *Relay) Resume() { r.inquiry = questionDue }

func (r *Relay) lostTouch() {
	if r.inquiry != notOn {
		r.inquiry = questionDue
	}
}

// AsksFirst says that the next message is to be a query in place of the command.
func (r *Relay) AsksFirst(profile *Profile) bool {
	return r.inquiry == questionDue && profile.NamesPresses() && profile.Spec.QueryTopic != ""
}

// Asked records that query. The command follows its answer, or the time for one.
func (r *Relay) Asked(now time.Duration, policy *Policy) {
	r.inquiry, r.nextTry = questionSent, now+policy.RetryFirst
}

// tellsOfPress takes a live report, and says if it shows a press off since the on.
func (r *Relay) tellsOfPress(now time.Duration, report Report, policy *Policy) bool {
	if r.inquiry == notOn {
		return false
	}
	if r.inquiry == questionSent {
		r.nextTry = now
	}
	r.inquiry = wasOn
	return !r.confirmed && report.State == Off && report.Mover == Person && !report.NotAPress && !policy.Enforce
}
