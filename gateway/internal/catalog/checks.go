package catalog

import (
	"iter"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

// Review finds every refusal and warning that changes would meet as one request, and applies none.
func (c *Catalog) Review(changes []api.Change) (review api.Review) {
	d := c.Trial()
	review.Objections = d.unmet(changes)
	for i, change := range changes {
		d.item, d.undo = i, d.undo[:0]
		if err := d.stageChange(change); err != nil {
			review.Objections = append(review.Objections, api.Objection{Item: i, Error: err})
		}
		if err := d.checkLimits(); err != nil {
			review.Objections = append(review.Objections, api.Objection{Item: i, Error: err})
			return review
		}
	}
	for item, err := range d.conflicts() {
		review.Objections = append(review.Objections, api.Objection{Item: item, Error: err})
	}
	d.warnOfGroups()
	review.Warnings = d.slips.warnings
	if len(changes) == 1 {
		review.Effects = d.effectsOn(changes[0].Target())
	}
	return review
}

// unmet gives the changes whose conditions do not hold. It comes before any is staged.
func (d *Draft) unmet(changes []api.Change) (objections []api.Objection) {
	known := map[api.Target]api.ETag{}
	for i, change := range changes {
		_, wanted, asks := api.Condition(change)
		if !asks {
			continue
		}
		d.clock.GiveWay()
		t := change.Target()
		etag, seen := known[t]
		if !seen {
			etag = d.ETag(t)
			known[t] = etag
		}
		switch {
		case etag == wanted:
		case etag == "":
			objections = append(objections, api.Objection{Item: i, Error: t.Missing()})
		case wanted == "":
			objections = append(objections, api.Objection{Item: i, Error: api.Refusal(api.CodeConflict, "if_match", "etag.exists")})
		default:
			objections = append(objections, api.Objection{Item: i, Error: api.Refusal(api.CodeConflict, "if_match", "etag.differs")})
		}
	}
	return objections
}

func errGuarded(id devices.ID) *api.Error {
	return api.Refusal(api.CodeConflict, "if_match", "etag.needed", id)
}

// conflicts yields the changes that give a device a plug that it may not have, the latest first.
func (d *Draft) conflicts() iter.Seq2[int, *api.Error] {
	return func(yield func(int, *api.Error) bool) {
		for _, claim := range slices.Backward(d.claimed) {
			d.clock.GiveWay()
			if err := d.checkClaim(claim); err != nil && !yield(claim.item, err) {
				return
			}
		}
	}
}

// checkClaim refuses a plug that another device has, or that may be a locked or faulted one's under a former name.
func (d *Draft) checkClaim(c claim) *api.Error {
	owners := d.claims[c.topic].gained + len(d.devices.Seconds(c.topic))
	if holder, _ := d.devices.At(c.topic); holder != nil {
		owners++
	}
	if owners > 1 {
		return api.Refusal(api.CodeConflict, "topic", "topic.taken", c.topic)
	}
	if !d.holds(c) {
		return nil
	}
	for _, other := range d.sharers(d.peek(c.device)) {
		if d.facts(other).Latched() {
			return api.Refusal(api.CodeLocked, "topic", "topic.latched", other.ID)
		}
	}
	return nil
}

func (d *Draft) checkLimits() *api.Error {
	if limit := d.counts.devices + extraReach; d.reached > limit {
		return api.Refusal(api.CodeTooLarge, "group", "limit.reach", limit)
	}
	if d.counts.groups > MaxGroups {
		return api.Refusal(api.CodeTooLarge, "group", "limit.groups", MaxGroups)
	}
	if d.counts.calendars > MaxCalendars {
		return api.Refusal(api.CodeTooLarge, "name", "limit.calendars", MaxCalendars)
	}
	if d.counts.devices > MaxDevices {
		return api.Refusal(api.CodeTooLarge, "device", "limit.devices", MaxDevices)
	}
	if _, releases := d.devices.Count(); releases > MaxDevices && d.outcome.Created > 0 {
		return api.Refusal(api.CodeTooLarge, "device", "limit.orphans", releases)
	}
	return nil
}

// checkLeaving refuses to part a device from a plug that is being kept off.
func (d *Draft) checkLeaving(row *store.DeviceRow) *api.Error {
	switch f := d.facts(row); {
	case f.Lock != nil:
		return api.Refusal(api.CodeLocked, "device", "device.locked", row.ID)
	case f.Fault != nil:
		return api.Refusal(api.CodeLocked, "device", "device.faulted", row.ID)
	case d.blind && f.Guarded():
		return errGuarded(row.ID)
	}
	return nil
}

// checkDeadline refuses a request that is late, or that may be for all the clock can tell.
func (d *Draft) checkDeadline(field string, deadline time.Time) *api.Error {
	switch {
	case deadline.IsZero():
	case !d.clock.Trusted():
		return api.Refusal(api.CodeUnavailable, field, "clock.cannot_tell_late")
	case !d.clock.Wall.Before(deadline):
		return api.Refusal(api.CodeExpired, field, "deadline.passed", d.clock.Local(d.clock.Wall).Format(time.RFC3339))
	}
	return nil
}
