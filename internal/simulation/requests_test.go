package simulation

import (
	"fmt"
	"time"
)

type object = map[string]any

// generator makes one payload of a verb, and the change that it means.
type generator struct {
	verb string
	make func(w *world, id string) (object, change) // a nil change is malformed
}

// switching has the requests that keep a device on or off.
var switching = []weighted[generator]{
	{12, generator{"override", (*world).override}},
	{4, generator{"lock", (*world).lock}},
	{6, generator{"lock", (*world).unlock}},
	{1, generator{"lock", (*world).lockOrUnlock}},
}

var generators = append([]weighted[generator]{
	{10, generator{"schedule", (*world).longSchedule}},
	{2, generator{"schedule", (*world).shortSchedule}},
	{2, generator{"schedule", (*world).sameSchedule}},
	{1, generator{"schedule", (*world).badSchedule}},
	{4, generator{"schedule", (*world).groupSchedule}},
	{4, generator{"calendar", (*world).calendar}},
	{4, generator{"device", (*world).joining}},
	{3, generator{"delete", (*world).anyDeletion}},
	{5, generator{"delete", (*world).deletion}},
	{7, generator{"device", (*world).description}},
}, switching...)

// zones has changes at 02:00, at midnight and of half an hour. "" is the gateway's.
var zones = []string{"", "", "America/New_York", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"}

// addRevision gives a payload no revision, or one close to the stored one.
func (w *world) addRevision(body object, id string) int {
	e := w.model.live.entries[id]
	return w.revisionNear(body, pick(w, e.revision, e.details.revision, max(e.revision, e.details.revision)))
}

func (w *world) revisionNear(body object, stored int) int {
	if w.oneIn(3) {
		return 0
	}
	revision := max(1, stored+pick(w, -1, 0, 1, 1, 1, 5))
	body["revision"] = revision
	return revision
}

func (w *world) randomWindow() window {
	timeOfDay := func() time.Duration {
		return pick(w, 0, w.upTo(4*time.Hour).Truncate(15*time.Minute), w.upTo(day-1).Truncate(time.Hour), w.upTo(day-1).Truncate(time.Second))
	}
	win := window{days: pick(w, "1111111", "0111110", fmt.Sprintf("%07b", 1+w.rand.IntN(127))), on: timeOfDay(), off: timeOfDay()}
	if win.off == win.on {
		win.off = day
	}
	return win
}

func clockText(d time.Duration) string {
	return fmt.Sprintf("%02d:%02d:%02d", d/time.Hour, d/time.Minute%60, d/time.Second%60)
}

func (w *world) longSchedule(id string) (object, change) { return w.spell(id, w.randomPlan()) }

func (w *world) randomPlan() plan {
	p := plan{zone: pick(w, zones...), disabled: w.oneIn(6), nextEdge: w.oneIn(4)}
	p.calendars, p.workdayAs = w.someCalendars(), pick(w, "", "", "fri", "sun")
	p.ready = w.model.heats && !w.oneIn(3)
	for range pick(w, 0, 1, 1, 2, 2, 3) {
		p.windows = append(p.windows, w.sometimesDated(w.randomWindow()))
	}
	return p
}

func (w *world) sameSchedule(id string) (object, change) {
	if stored := w.model.live.entries[id].own; stored != nil {
		return w.spell(id, *stored)
	}
	return w.longSchedule(id)
}

func (w *world) spell(id string, p plan) (object, change) {
	body := spellPlan(p)
	body["device"] = id
	return body, setSchedule{id, w.addRevision(body, id), p}
}

func spellPlan(p plan) object {
	windows := []object{}
	for _, win := range p.windows {
		windows = append(windows, spellWindow(win))
	}
	body := object{"windows": windows}
	if p.calendars != nil {
		body["calendars"] = p.calendars
	}
	if p.workdayAs != "" {
		body["workday_as"] = p.workdayAs
	}
	if p.zone != "" {
		body["timezone"] = p.zone
	}
	if p.disabled {
		body["enabled"] = false
	}
	if p.ready {
		body["ready"] = true
	}
	if p.nextEdge {
		body["apply"] = "next_edge"
	}
	return body
}

func (w *world) shortSchedule(id string) (object, change) {
	win := w.randomWindow()
	body := object{"Mac": id, "week": win.days, "opentime": clockText(win.on), "closetime": clockText(win.off)}
	return body, setSchedule{id, w.addRevision(body, id), plan{windows: []window{win}}}
}

func (w *world) badSchedule(id string) (object, change) {
	body, c := w.longSchedule(id)
	switch w.rand.IntN(8) {
	case 0:
		body["timezone"] = "Mars/Olympus"
	case 1:
		body["colour"] = "blue"
	case 2:
		body["windows"] = []object{{"days": "daily", "on": "07:00", "off": "07:00"}}
	case 3:
		body["device"] = id + "/#"
	default:
		return body, c // so that a list can mix good items with bad
	}
	return body, nil
}

func (w *world) deletion(id string) (object, change) {
	body, only := object{"device": id}, w.oneIn(2)
	if only {
		body["only"] = "schedule"
	}
	return body, deletion{id, w.addRevision(body, id), only}
}

func (w *world) description(id string) (object, change) {
	body, s := object{"device": id}, setDevice{id: id}
	if !w.oneIn(3) {
		s.address = new(pick(w, id, acmeTopic, pick(w, shellyTopics...), pick(w, shellyTopics...)))
		spellPlug(body, *s.address)
	}
	if w.oneIn(2) {
		s.circuit = new(pick(w, "", "east", "east", "east", "west"))
		body["circuit"] = *s.circuit
	}
	s.revision = w.addRevision(body, id)
	return body, s
}

func spellPlug(body object, address string) {
	switch {
	case isNative(address):
		body["profile"] = "native"
	case address == acmeTopic:
		body["profile"], body["topic"] = "acme", address
	default:
		body["profile"], body["topic"] = "shelly1", address
	}
}

// swapPlugs gives two devices each other's topics in one request.
func (w *world) swapPlugs() {
	a, b := w.model.live.owners[pick(w, shellyTopics...)], w.model.live.owners[pick(w, shellyTopics...)]
	if a == "" || b == "" || a == b {
		return
	}
	r := w.compose("device", w.oneIn(2))
	var items []object
	for _, pair := range [][2]string{{a, b}, {b, a}} {
		body, plug := object{"device": pair[0]}, w.model.live.entries[pair[1]].address
		spellPlug(body, plug)
		items, r.changes = append(items, body), append(r.changes, setDevice{id: pair[0], address: &plug})
	}
	w.sendItems(r, items)
}

// replaceDevice deletes a device, and gives its plug to it or to another.
func (w *world) replaceDevice() {
	d, backEnd := w.inUse(), w.oneIn(2)
	old, heir := w.model.ownerOf(d.id), w.someID()
	if old == "" || (isNative(d.address) && old != d.address) { // one that a restore named would come back at another address
		return
	}
	if isNative(d.address) {
		heir = old
	}
	r := w.compose("delete", backEnd)
	r.changes = []change{deletion{id: old}}
	w.sendItems(r, []object{{"device": old}})
	r, body := w.compose("device", backEnd), object{"device": heir, "group": groupNames[0]}
	spellPlug(body, d.address)
	r.changes = []change{setDevice{id: heir, address: &d.address, group: &groupNames[0]}}
	w.sendItems(r, []object{body})
}

func (*world) lock(id string) (object, change) {
	return object{"device": id, "locked": true}, setLock{id: id, locked: true}
}

func (w *world) unlock(id string) (object, change) {
	body := object{"device": id, "locked": false}
	if !w.writer.backEnd {
		return body, setLock{id: id}
	}
	if w.oneIn(12) {
		return body, nil
	}
	expires := w.epoch.Add(w.now + pick(w, -time.Minute, 2*time.Second, time.Hour, 3*day, 3*day)).Truncate(time.Second)
	body["expires"] = expires
	return body, setLock{id: id, expires: expires}
}

func (w *world) lockOrUnlock(id string) (object, change) { return pick(w, w.lock, w.unlock)(id) }
