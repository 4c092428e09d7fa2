package heating

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/budget"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/warmup"
)

// lookBack is how far a window's end is searched for. A heater that has been off longer is stone cold.
const lookBack = 7 * 24 * time.Hour

// Outlook is a copy of all that one device's later warm-ups depend on, so it can be worked out at leisure.
type Outlook struct {
	limit    int
	earliest time.Duration
	members  []member // in order of id
	own      int
	next     api.Warmup // as it is really planned
}

type member struct {
	id       devices.ID
	followed api.Followed
	record   warmup.Record
	set      devices.Warmup
	watts    int
}

// Outlook leaves out the locked neighbours of a heater, which may be nil.
func (h *Heater) Outlook(earliest time.Duration, followed func(*store.Device) api.Followed) (o Outlook) {
	if h == nil || h.next.Opening.IsZero() {
		return o
	}
	o.limit, o.earliest = math.MaxInt, earliest
	heaters := []*Heater{h}
	if h.circuit != nil {
		o.limit = h.circuit.Limit
		heaters = slices.DeleteFunc(slices.Clone(h.circuit.heaters), func(m *Heater) bool { return m != h && (m.device.Lock != nil || m.next.Opening.IsZero()) })
		slices.SortFunc(heaters, func(a, b *Heater) int { return cmp.Compare(a.device.ID, b.device.ID) })
	}
	for _, m := range heaters {
		o.members = append(o.members, member{m.device.ID, followed(m.device), m.model.Record, m.device.Warmup, m.plannedWatts()})
	}
	if o.own = slices.Index(heaters, h); h.next.job.Need > 0 {
		o.next = h.planned()
	}
	return o
}

// pending is one member's job for one opening.
type pending struct {
	member          int
	opening, closes time.Time
	job             budget.Job
}

// Warmups plans the device's openings on some dates, as the schedules have them and by what is known now.
func (o Outlook) Warmups(first schedule.Date, days int) []api.Warmup {
	warmups := []api.Warmup{}
	if o.members == nil {
		return warmups
	}
	timetable, err := o.members[o.own].followed.Timetable()
	if err != nil {
		return warmups
	}
	from, to := first.At(0, timetable.Zone), (first+schedule.Date(days)).At(0, timetable.Zone)
	var all []pending
	for i := range o.members {
		all = append(all, o.pendingOf(i, from.Add(-lookBack), to.Add(o.earliest))...)
	}
	for _, own := range all {
		switch {
		case own.member != o.own || own.opening.Before(from) || !own.opening.Before(to):
		case own.opening.Equal(o.next.Opening):
			warmups = append(warmups, o.next)
		default:
			warmups = append(warmups, o.place(own, all))
		}
	}
	return warmups
}

func (o Outlook) pendingOf(index int, from, to time.Time) (all []pending) {
	m := &o.members[index]
	timetable, err := m.followed.Timetable()
	if err != nil || m.followed.Schedule == nil {
		return nil
	}
	var earliest time.Duration
	if m.followed.Schedule.Ready {
		earliest = o.earliest
	}
	var closes time.Time
	for edge := range timetable.Edges(from, to) {
		if !edge.On {
			closes = edge.At
			continue
		}
		need := allowance(estimate(&m.record, m.set, closes, edge.At), o.limit < math.MaxInt)
		all = append(all, pending{index, edge.At, closes, jobFor(edge.At, earliest, m.watts, need)})
	}
	return all
}

// place plans one opening with those of its neighbours that are near enough to matter.
func (o Outlook) place(own pending, all []pending) api.Warmup {
	var jobs []budget.Job
	var index int
	for _, p := range all {
		if p == own {
			index = len(jobs)
		}
		if p == own || (p.member != own.member && p.opening.Sub(own.opening).Abs() <= o.earliest) {
			jobs = append(jobs, p.job)
		}
	}
	return warmupOf(o.members[own.member].id, own.opening, own.closes, own.job, budget.Plan(o.limit, jobs)[index].Start)
}
