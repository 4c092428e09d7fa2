package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

const (
	roundTrip quantity = "time for one update"
	perSecond quantity = "pipelined updates a second"
	loading   quantity = "time to load"
)

// singleUpdates is how many updates of a run are sent one at a time.
const singleUpdates = 100

func (b *bench) update() ([]result.Row, error) {
	small, large := site{Devices: b.small}, site{Devices: b.large}
	if err := b.seed(small, large); err != nil {
		return nil, err
	}
	shim := filepath.Join(b.dir, "slowsync.so")
	if err := build("cc", "-O2", "-shared", "-fPIC", "-o", shim, "slowsync/slowsync.c"); err != nil {
		return nil, err
	}
	name := func(s site, inflight int, shim string) string {
		text := fmt.Sprintf("%d devices, %d in flight", s.Devices, inflight)
		if shim != "" {
			text += ", +20 ms a sync"
		}
		return text
	}
	updater := func(s site, inflight int, shim string) contender {
		return contender{name(s, inflight, shim), func(f figures) error { return b.timeUpdates(s, inflight, shim, f) }}
	}
	contenders := []contender{
		updater(small, defaultInflight, ""), updater(large, defaultInflight, ""), updater(large, pipeline, ""),
		updater(large, defaultInflight, shim), updater(large, pipeline, shim),
		b.cronInMemory(small, 20), b.cronInMemory(large, 5),
	}
	f := b.inTurn("update", contenders...)
	one := func(i int, peer string, theirs figures) result.Row {
		return result.Row{Work: "one update, " + contenders[i].name, Ours: f[i].median(roundTrip), Unit: "ms", Peer: peer, Theirs: theirs.median(roundTrip)}
	}
	rows := []result.Row{
		one(0, "robfig/cron, in memory", f[5]), one(1, "robfig/cron, in memory", f[6]),
		within(one(1, fmt.Sprintf("itself at %d", b.small), f[0]), 2), one(3, "itself, disk as it is", f[1]),
	}
	for i, target := range []float64{3000, 3000, 3000, 500, 500} {
		rows = append(rows, atLeast(result.Row{Work: "pipelined updates, " + contenders[i].name, Ours: f[i].median(perSecond), Unit: "a second"}, target))
	}
	return rows, nil
}

// timeUpdates runs on a slow disk if it is given the shim.
func (b *bench) timeUpdates(s site, inflight int, shim string, f figures) error {
	config := setup{withBackend: true, site: s, broker: roomy(inflight), offset: zoneOffset(night, time.Now())}
	tally := filepath.Join(b.dir, "syncs")
	if shim != "" {
		config.env = []string{"LD_PRELOAD=" + shim, "SLOWSYNC_TALLY=" + tally}
	}
	r, err := b.quietRig(config)
	if err != nil {
		return err
	}
	defer r.close()
	next := func() string { return s.schedule(scattered(r.backend.sent, s.Devices), 2+r.backend.sent) }

	if err := os.WriteFile(tally, nil, 0o600); err != nil {
		return err
	}
	for range singleUpdates {
		keys, began := next(), time.Now()
		if err := r.backend.ask("schedule", keys); err != nil {
			return err
		}
		f.add(roundTrip, ms(time.Since(began)))
	}
	if syncs, _ := os.ReadFile(tally); shim != "" && len(syncs) < singleUpdates {
		return fmt.Errorf("%d updates made %d slow syncs; is the program linked statically?", singleUpdates, len(syncs))
	}

	began := time.Now()
	for range b.updates {
		if err := r.backend.send("schedule", next()); err != nil {
			return err
		}
	}
	err = r.backend.drainTo(0)
	f.add(perSecond, float64(b.updates)/time.Since(began).Seconds())
	return err
}

// cronInMemory has robfig/cron load a site and replace some schedules, with nothing due.
func (b *bench) cronInMemory(s site, replaces int) contender {
	return contender{fmt.Sprintf("%s, %d devices", cronPaho, s.Devices), func(f figures) error {
		r, err := b.newRig(setup{site: s})
		if err != nil {
			return err
		}
		defer r.close()
		_, ready, err := r.startPeer(order{Peer: cronPaho, Due: time.Now().Add(opening - night), Replaces: replaces})
		f.add(loading, ms(ready.Load))
		f.add(roundTrip, ms(ready.Replace))
		return err
	}}
}
