package simulation

import (
	"fmt"
	"slices"
	"time"
)

const (
	longestHold = 2 * time.Hour
	smallStep   = time.Minute // back, which ends no hold
)

// act is something that a person, or a plug's protection, does.
type act string

// These leave an order.
const (
	locking     act = "lock"
	tripping    act = "fault"
	pressing    act = "button"
	overriding  act = "override"
	withdrawing act = "auto" // this and the rest only end or move orders
	unlocking   act = "unlock"
	deleting    act = "delete"
	moving      act = "move"
	arriving    act = "arrive" // at a plug, whose orders the device's next move takes along
)

// deed is an act, the plug that it was meant for, and what its author knew.
type deed struct {
	act             act
	state           state
	device, address string
	group           string    // through which it came
	from, until     time.Time // until is zero if it has no end
	booked          bool      // it was to start later
	fresh           bool      // its times are those of a clock that is still untrusted
	author
	made tick
}

// tick puts in order what happens at one instant.
type tick int

func (w *world) tick() tick {
	w.ticks++
	return w.ticks
}

// author is the person behind a request.
type author struct {
	backEnd bool // it comes through the cloud's queue
	wrote   tick // the last that the author saw of the site
	present bool // the author stands at the gateway, and sees all until it is done
}

// order is a deed that the gateway may still be obeying.
type order struct {
	through time.Time // what a press off outlasts: its first end, or the opening whose warm-up it broke off
	endless bool      // it is a press off that began with no end
	deed
	binding bool // and must
	shown   tick // from when others could see it
	began   tick // zero until its time has come
	movedBy author
}

func (o order) String() string {
	return fmt.Sprintf("{%s %s of %s at %s, group %q, %v to %v, back end: %v, binding: %v}",
		o.act, o.state, o.device, o.address, o.group, o.from, o.until, o.backEnd, o.binding)
}

func (d deed) bars() bool { return d.act == locking || d.act == tripping }

func (d deed) covers(t time.Time) bool {
	return !t.Before(d.from) && (d.until.IsZero() || t.Before(d.until))
}

// knew says that a deed's author had seen an order. The back end knows its own.
func (d deed) knew(o order) bool {
	return o.made < d.made && (d.present || o.shown < d.wrote || o.author == d.author || (d.backEnd && o.backEnd))
}

// undoes says that a deed asks for an order to end.
func (d deed) undoes(o order) bool {
	switch {
	case o.address != d.address || o.made > d.made:
		return false
	case d.act == unlocking || o.bars():
		return d.act == unlocking && o.bars()
	case d.act == deleting:
		return true
	case d.act == withdrawing:
		return d.group == "" || d.group == o.group
	case d.act != overriding || d.booked || (o.booked && o.began == 0 && d.from.Before(o.from)):
		return false
	case o.act == pressing:
		return o.state == on || (d.state == on && d.group == "")
	}
	return d.group == "" || o.group != "" || o.state == on
}

// orders is all that people have asked of the plugs, and have not seen the end of.
type orders []order

// after takes a deed that the gateway has accepted. Whatever the gateway made
// of it, an off stays binding unless the deed's author had seen that off.
func (list orders) after(d deed, shown tick) (next orders) {
	for _, o := range list {
		mayEnd := d.knew(o) || o.state == on || (o.act == pressing && d.act != overriding && o.made > d.made)
		switch {
		case d.act == arriving && o.address == d.address:
			o.device = d.device
		case d.act == arriving && o.device == d.device:
			o.device = ""
		case d.act == moving && o.device == d.device:
			moved := o
			moved.movedBy = d.author
			moved.address, moved.binding = d.address, o.binding && d.knew(o) && !o.bars() && (o.act != pressing || o.state == off)
			if o.binding = o.binding && (o.bars() || !mayEnd || o.outlasts(d)); o.binding || (!o.bars() && o.state == off) {
				o.device = "" // it stays with the plug
				next = append(next, o)
			}
			o = moved
		case d.act == deleting && o.address == d.address && !o.bars() && mayEnd:
			if o.binding = o.binding && o.outlasts(d); o.state == on {
				continue
			}
		case d.act == withdrawing && o.address == d.address && o.act == pressing && o.state == on && o.made > d.made:
			o.binding = false // it was pressed while that was being written, and doubt ends in off
		case !d.undoes(o) || !mayEnd:
		case d.act == overriding:
			o.binding = false
		default:
			continue
		}
		next = append(next, o)
	}
	if d.state == none {
		return next
	}
	// A group's on passes over a member that someone has other plans for.
	contested := d.state == on && d.group != "" && slices.ContainsFunc(list, func(o order) bool { return o.address == d.address })
	return append(next, order{deed: d, binding: !contested, shown: shown})
}

// outlasts says that an off stays with its plug, though a later deed takes its device away.
func (o order) outlasts(d deed) bool {
	return o.state == off && o.shown < d.made && o.movedBy != d.author
}

// interrupts says that o is a later on, by someone who had seen an off and may overrule it for a while.
func (o order) interrupts(earlier order, now time.Time) bool {
	mayOverrule := earlier.act == overriding && (o.group == "" || earlier.group != "")
	inTime := (o.began >= earlier.began || o.from.After(earlier.from)) && (o.covers(now) || o.act == pressing)
	return o.state == on && o.address == earlier.address && o.knew(earlier) && mayOverrule && inTime
}

// keepingOff gives an order that forbids an on at an address.
func (list orders) keepingOff(address string, now time.Time) (order, bool) {
	for _, o := range list {
		if o.address != address || !o.binding || o.state != off {
			continue
		}
		due := o.act == pressing || (o.began != 0 && o.covers(now))
		if o.bars() || (due && !slices.ContainsFunc(list, func(later order) bool { return later.interrupts(o, now) })) {
			return o, true
		}
	}
	return order{}, false
}

// tendOrders starts and ends orders by the gateway's clock, where that can tell.
func (w *world) tendOrders() {
	m, now, at := w.model, w.moment(), w.tick()
	kept := w.spareOrders[:0]
	for _, o := range w.orders {
		if m.trusted || o.fresh {
			if !o.until.IsZero() && !now.wall.Before(o.until) {
				// An off may linger at a plug with no device, or if it is over only by a fast clock.
				early := o.act == overriding && now.wall.Add(-w.skew).Before(o.until)
				if o.binding = false; o.state == on || (m.live.owners[o.address] != "" && !early) {
					continue
				}
			}
			if o.began == 0 && (!o.booked || o.covers(now.wall)) {
				o.began = at
			}
			if o.act == pressing && o.state == off && !o.endless && m.live.owners[o.address] != "" {
				if now.wall.Before(o.from.Add(-smallStep)) {
					o.through = time.Time{}
				}
				o.until = m.nextOn(m.live.owners[o.address], o.heldFrom(now))
				if o.through.IsZero() && !o.until.IsZero() {
					o.through = o.until.Add(-time.Second)
				}
				o.endless = o.through.IsZero() && m.trusted
			}
			if o.act == pressing && o.state == on && o.until.Sub(now.wall) > longestHold+smallStep {
				continue
			}
		}
		o.fresh, o.device = o.fresh && !m.trusted, m.live.owners[o.address]
		kept = append(kept, o)
	}
	// An on is owed only while nobody else has a say.
	for i, o := range kept {
		if o.state == on && o.binding && o.began != 0 {
			kept[i].binding = !slices.ContainsFunc(w.orders, func(other order) bool {
				return other.address == o.address && other.made != o.made && (other.began != 0 || !other.booked || !now.wall.Before(other.from))
			})
		}
	}
	w.orders, w.spareOrders = kept, w.orders
}

// shifted keeps a fresh deed to elapsed time when the clock is set.
func (d deed) shifted(step time.Duration) deed {
	if d.fresh {
		d.from = d.from.Add(step)
	}
	if d.fresh && !d.until.IsZero() {
		d.until = d.until.Add(step)
	}
	return d
}

// restarted gives what a new run of the gateway must know.
func (list orders) restarted() (next orders) {
	for _, o := range list {
		o.binding, o.fresh = o.binding && (!o.fresh || o.state == off), false
		next = append(next, o)
	}
	return next
}

// restored gives what stands once a backup is put back: an on may be lost, and old orders may return.
// The back end's requests may apply again, so it no longer knows its own offs.
func (list orders) restored(backup orders) (next orders) {
	for i, o := range slices.Concat(list, backup) {
		carried := i < len(list) && o.state == off
		o.binding, o.backEnd = o.binding && carried, o.backEnd && !carried
		next = append(next, o)
	}
	return next
}

func (w *world) atPlug(a act, s state, d *device) order {
	made := w.tick()
	return order{binding: true, shown: made, deed: deed{
		act: a, state: s, device: w.model.ownerOf(d.id), address: d.address,
		from: w.wall(), fresh: !w.model.trusted, author: author{present: true, wrote: made}, made: made,
	}}
}

// tripped takes a trip that the gateway has been told of. A press just before it was the trip's doing.
func (w *world) tripped(d *device) {
	o := w.atPlug(tripping, off, d)
	if o.device == "" || slices.ContainsFunc(w.orders, func(old order) bool { return old.act == tripping && old.address == d.address && old.binding }) {
		return
	}
	for i, old := range w.orders {
		if old.act == tripping && old.address == d.address {
			o.shown, o.made = old.shown, old.made // a restore may have brought that fault back, and then this is no news
		}
		if old.act == pressing && old.address == d.address && o.from.Sub(old.from).Abs() <= settleTime {
			w.orders[i].binding = false
		}
	}
	w.orders = append(w.orders, o)
}

// pressed takes a press that the gateway has noticed. It holds unless the gateway wanted as much anyway.
func (w *world) pressed(d *device, chosen state, holds bool) {
	isEnded := func(o order) bool { return o.act == pressing && o.address == d.address }
	for i, o := range w.orders {
		w.orders[i].binding = o.binding && !isEnded(o)
	}
	// A delete that is being written leaves a press off at the plug all the same.
	w.orders = slices.DeleteFunc(w.orders, func(o order) bool { return isEnded(o) && (o.state == on || w.process.commit == nil) })
	if o := w.atPlug(pressing, chosen, d); holds {
		if chosen == on {
			o.until = w.model.nextEdgeBy(w.model.live.entries[o.device], o.from, o.from.Add(longestHold))
		} else {
			o.through = w.brokenOff(o.device)
		}
		w.orders = append(w.orders, o)
	}
}
