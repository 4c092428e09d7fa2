package simulation

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var fourCircuits = []string{"north", "east", "south", "west"}

func TestPowerCut(t *testing.T) {
	for name, gatewayToo := range map[string]bool{"the gateway comes back last": true, "the gateway stays up": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(1, stateDir(t))
			if err := w.run(func() { w.powerCut(gatewayToo) }); err != nil {
				t.Errorf("%v\n%s", err, strings.Join(w.transcript(shownLines), "\n"))
			}
		})
	}
}

// powerCut leaves it to the invariants to hold each on to its stagger and each
// off to its instant. Some offs fall due while every circuit has a queue.
func (w *world) powerCut(gatewayToo bool) {
	const count = 200
	drain := count / 4 * staggerOf("east")
	w.calm = true
	w.heal()
	ids := w.installHeaters(count)
	w.runFor(drain + time.Minute)
	w.expectOn(count)

	if gatewayToo {
		w.process = nil
		w.local.drop()
		w.cloud.drop()
	}
	w.together(func(d *device) {
		d.losePower(w.now)
		w.setConnected(d, false)
	})
	w.runFor(time.Minute)
	w.together(func(d *device) { w.setConnected(d, true) })
	w.start()
	w.runFor(10 * time.Second)
	started := 0
	for _, name := range fourCircuits {
		if started += int(10 * time.Second / staggerOf(name)); !gatewayToo {
			started++ // a gateway that has just started waits one stagger
		}
	}
	w.expectOn(started)

	locked := append(w.running()[:8], ids[count-4:]...)
	w.sendEach("lock", locked, w.lock)
	w.runFor(0)
	for _, id := range locked {
		if w.model.debts[w.config.plugFor(id)].last != off {
			w.fail("no off waits", "%s was locked, and has not been sent off", id)
		}
	}
	w.sendEach("lock", locked, w.unlock)
	w.runFor(drain + time.Minute)
	w.expectOn(count)
}

// installHeaters adds native devices that are always wanted on, a circuit each in turn.
func (w *world) installHeaters(count int) (ids []string) {
	circuits := map[string]string{}
	for i := range count {
		id := fmt.Sprintf("heater-%03d", i)
		ids, circuits[id] = append(ids, id), fourCircuits[i%len(fourCircuits)]
		w.install(id, w.config.id)
	}
	w.sendEach("device", ids, func(id string) (object, change) {
		return object{"device": id, "circuit": circuits[id]}, setDevice{id: id, circuit: new(circuits[id])}
	})
	w.sendEach("schedule", ids, func(id string) (object, change) {
		return w.spell(id, plan{windows: []window{{days: "1111111", off: day}}})
	})
	w.together(func(d *device) { w.setConnected(d, true) })
	return ids
}

// together has every device act at once, and all their messages arrive before the gateway sends.
func (w *world) together(act func(*device)) {
	for _, d := range w.devices {
		act(d)
	}
	for len(w.agenda) > 0 && w.agenda[0].at <= w.now {
		due := w.agenda[0]
		w.agenda = w.agenda[1:]
		due.do()
	}
}

func (w *world) sendEach(verb string, ids []string, item func(id string) (object, change)) {
	r := w.compose(verb, false)
	var items []object
	for _, id := range ids {
		body, c := item(id)
		items, r.changes = append(items, body), append(r.changes, c)
	}
	w.sendItems(r, items)
}

func (w *world) running() (ids []string) {
	for _, d := range w.devices {
		if d.on {
			ids = append(ids, d.address)
		}
	}
	return ids
}

func (w *world) expectOn(count int) {
	if got := len(w.running()); got != count {
		w.fail("every device converges", "%d are on, want %d", got, count)
	}
}
