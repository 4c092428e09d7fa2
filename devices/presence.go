package devices

import "time"

// Presence is whether the device can be reached, as far as it or its bridge says.
func (r *Relay) Presence() Presence {
	if r.cutOff {
		return Offline
	}
	return r.presence
}

// Absent says the device is offline, and has not been heard since that was said.
func (r *Relay) Absent() bool { return r.Presence() == Offline && !r.heard }

// Heard takes a live reading as a sign that the device is there, whatever its presence.
func (r *Relay) Heard() { r.heard = true }

// CutOff says that the device's bridge is offline.
func (r *Relay) CutOff() bool { return r.cutOff }

// OfflineSince is meaningful while the device itself says it is offline.
func (r *Relay) OfflineSince() time.Duration { return r.troubles().offlineSince }

// Announce takes the device's word on its connection. A retained one counts
// only until something newer is known.
func (r *Relay) Announce(now time.Duration, presence Presence, retained bool, profile *Profile, policy *Policy) {
	was := r.presence
	r.announces = true
	if retained && (was != Unannounced || (r.live && presence == Offline)) {
		return
	}
	r.presence = presence
	if was == Online {
		r.troubles().drops.Upset(now)
	}
	switch {
	case presence == Offline:
		r.lostTouch(r.live || was == Online)
		r.forget()
		if was != Offline {
			r.troubles().offlineSince = now
		}
	case !retained:
		r.lostTouch(r.live || was == Online)
		r.waiting = r.waiting && was != Offline
		if profile.Spec.ReportsAtStart {
			r.rejoined(now, profile, policy)
		} else {
			r.returned(now, policy)
		}
	}
}

// rejoined handles a device that has connected anew, and will say if it has restarted.
func (r *Relay) rejoined(now time.Duration, profile *Profile, policy *Policy) {
	if !profile.readsRestart {
		r.unsettled = now
	}
	r.live, r.mayHaveFallen = false, r.wanted == On && (r.sentOn || r.mayHaveFallen)
	r.Resend(now)
	// One that has just fallen back gets time to say that it has again, or it could never be slowed.
	if t := r.trouble; r.mayHaveFallen && t != nil && t.fellLately(now) {
		r.nextTry = now + policy.RetryFirst
	}
}

// Restarted takes the device's word that it has started anew.
func (r *Relay) Restarted(now time.Duration, policy *Policy) {
	r.Ran(now, 0)
	if !r.mayHaveFallen {
		r.returned(now, policy)
		return
	}
	// It came online just now, which made a command due.
	r.unsettled = now
	r.relapse(now, policy)
}

// Excuse takes the device's word that what it is about to do is no press.
func (r *Relay) Excuse(now time.Duration) { r.unsettled = now }

// AnnounceBridge takes the word of the bridge in front of the device. That it
// is online says nothing of the device, but may follow a restart of both.
func (r *Relay) AnnounceBridge(now time.Duration, presence Presence, retained bool, policy *Policy) {
	was := r.cutOff
	if !was && !retained {
		r.troubles().drops.Upset(now)
	}
	r.cached = r.cached || was || !retained || !r.live
	if r.cutOff = presence == Offline; r.cutOff {
		r.forget()
	} else if was || !retained {
		r.waiting, r.troubles().repeatDue = false, true
		r.returned(now, policy)
	}
}

func (r *Relay) forget() { r.reported, r.live, r.heard, r.confirmed = None, false, false, false }

// returned handles a device that has connected anew, and so may have restarted.
func (r *Relay) returned(now time.Duration, policy *Policy) {
	r.unsettled, r.live = now, false
	r.fallBack(now, policy)
}

// Reconnected says the gateway has a new connection, and so may have missed
// anything that the device said.
func (r *Relay) Reconnected(now time.Duration) {
	r.lostTouch(true)
	r.presence, r.cutOff, r.live, r.waiting, r.sentOn = Unannounced, false, false, false, false
	r.mayHaveFallen = false
	r.Resend(now)
}
