package simulation

import (
	"time"
)

// calendarReach is how many days from the start of a week a calendar changes anything.
const calendarReach = 12

var (
	groupNames    = []string{"halls", "宿舍"}
	calendarNames = []string{"school", "cn", "works"}
	dayNames      = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

// someCalendars is nil for a schedule that names none, and empty for one that opts out.
func (w *world) someCalendars() []string {
	return pick(w, nil, nil, nil, nil, []string{}, []string{"school"}, []string{"cn"}, []string{"school", "cn"}, []string{"works", "school"})
}

func (w *world) groupSchedule(string) (object, change) {
	name, p := pick(w, groupNames...), w.randomPlan()
	g := w.model.live.groups[name]
	if g.plan != nil && w.oneIn(5) {
		p = *g.plan
	}
	body := spellPlan(p)
	body["group"] = name
	return body, setGroupSchedule{name, w.revisionNear(body, g.revision), &p}
}

func (w *world) groupDeletion(string) (object, change) {
	name := pick(w, groupNames...)
	body := object{"group": name}
	return body, setGroupSchedule{name, w.revisionNear(body, w.model.live.groups[name].revision), nil}
}

func (w *world) joining(id string) (object, change) {
	name := pick(w, "", pick(w, groupNames...), groupNames[0], groupNames[0])
	return object{"device": id, "group": name}, setDevice{id: id, group: &name}
}

func (w *world) randomDates() (days []dates) {
	first := w.epoch.Truncate(day)
	for range pick(w, 1, 2, 3, 5) {
		from := first.AddDate(0, 0, w.rand.IntN(calendarReach-3)-1)
		days = append(days, dates{from, from.AddDate(0, 0, pick(w, 0, 0, 1, 3)), pick(w, "off", "off", "workday", pick(w, dayNames...))})
	}
	if far := first.AddDate(1, 0, 0); w.oneIn(2) {
		days = append(days, dates{far, far, dayNames[far.Weekday()]}) // it does not run out
	}
	return days
}

func (w *world) calendar(string) (object, change) {
	s := setCalendar{name: pick(w, calendarNames...), days: w.randomDates()}
	stored := w.model.live.calendars[s.name]
	if stored.exists && w.oneIn(5) {
		s.days = stored.days
	}
	var days []object
	for _, d := range s.days {
		item := object{"from": d.from.Format(time.DateOnly), "as": d.as}
		if d.to.After(d.from) {
			item["to"] = d.to.Format(time.DateOnly)
		}
		days = append(days, item)
	}
	body := object{"name": s.name, "days": days}
	s.revision = w.revisionNear(body, stored.revision)
	return body, s
}

func (w *world) calendarDeletion(string) (object, change) {
	s := setCalendar{name: pick(w, calendarNames...), deleted: true}
	body := object{"calendar": s.name}
	s.revision = w.revisionNear(body, w.model.live.calendars[s.name].revision)
	return body, s
}

func (w *world) anyDeletion(id string) (object, change) {
	return pick(w, w.deletion, w.groupDeletion, w.calendarDeletion)(id)
}

func (w *world) bareOverride(id string) (object, setOverride) {
	body, s := object{}, setOverride{state: pick(w, on, on, off, off, none)}
	if body["state"] = s.state; s.state == none {
		body["state"] = "auto"
	}
	if w.oneIn(3) {
		s.group = pick(w, groupNames...)
		body["group"] = s.group
	} else {
		s.id, body["device"] = id, id
	}
	return body, s
}

func (w *world) overrideLength() time.Duration {
	return time.Second + w.upTo(pick(w, 10*time.Second, 10*time.Minute, 3*time.Hour, 3*time.Hour, 30*time.Hour)).Truncate(time.Second)
}

// queuedOverride goes by the back end's clock, which is right.
func (w *world) queuedOverride(id string) (object, change) {
	body, s := w.bareOverride(id)
	if s.state == none {
		return body, s
	}
	if w.oneIn(30) {
		return body, nil
	}
	start := w.epoch.Add(w.now).Truncate(time.Second)
	if w.oneIn(2) {
		start = start.Add(pick(w, -time.Minute, w.overrideLength()))
		s.from, body["from"] = start, start
	}
	s.until = start.Add(w.overrideLength())
	body["until"] = s.until
	return body, s
}

func (w *world) typedOverride(id string) (object, change) {
	body, s := w.bareOverride(id)
	if s.state != none && w.oneIn(3) {
		s.in = w.overrideLength()
		body["in"] = s.in.String()
	}
	if s.state != none && !w.oneIn(3) {
		s.length = w.overrideLength()
		body["for"] = s.length.String()
	}
	return body, s
}

func (w *world) override(id string) (object, change) {
	if w.writer.backEnd {
		return w.queuedOverride(id)
	}
	return w.typedOverride(id)
}
