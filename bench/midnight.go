package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

// Overrides fall due at a steady pace from before midnight until after it.
const (
	probesBefore = time.Second
	probesAfter  = 6 * time.Second
	probes       = 1400
)

const (
	worstBefore quantity = "worst lateness before midnight"
	worstAfter  quantity = "worst lateness from midnight on"
)

func (b *bench) midnight() ([]result.Row, error) {
	s := site{Devices: b.large}
	if s.Devices < 2*probes {
		return nil, fmt.Errorf("it needs -large of %d or more", 2*probes)
	}
	if err := b.seed(s); err != nil {
		return nil, err
	}
	f := b.inTurn("midnight", contender{"tapwheel", func(f figures) error {
		return b.onTime("midnight", warmUp(s), func(due time.Time, ready func() error) error { return b.crossMidnight(s, due, ready, f) })
	}})[0]
	work := fmt.Sprintf("midnight replan of %d: ", s.Devices)
	return []result.Row{
		{Work: work + "median command", Ours: f.median(eachLate), Unit: "ms late"},
		atMost(result.Row{
			Work: work + "worst command", Ours: f.median(worstAfter), Unit: "ms late",
			Peer: "itself, just before", Theirs: f.median(worstBefore),
		}, 20),
	}, nil
}

func (b *bench) crossMidnight(s site, due time.Time, ready func() error, f figures) error {
	const step = (probesBefore + probesAfter) / probes
	r, err := b.quietRig(setup{site: s, withBackend: true, broker: roomy(defaultInflight), config: noRetries, offset: zoneOffset(0, due.Add(probesBefore))})
	if err != nil {
		return err
	}
	defer r.close()
	items := make([]string, probes)
	for i := range items {
		items[i] = fmt.Sprintf(`{"device":%q,"state":"on","from":%q,"until":%q}`, deviceID(i),
			due.Add(time.Duration(i)*step).Format(time.RFC3339Nano), due.Add(time.Hour).Format(time.RFC3339))
	}
	if err := r.backend.ask("override", `"items":[`+strings.Join(items, ",")+"]"); err != nil {
		return err
	}
	if err := r.settle(); err != nil {
		return err
	}
	before, err := r.metrics()
	if err != nil {
		return err
	}
	if err := ready(); err != nil {
		return err
	}
	late, err := r.devices.lateness(probes, due, step)
	if err != nil {
		return err
	}
	after, err := r.metrics()
	if err != nil {
		return err
	}
	// The new day's openings reach the wheel only by the replan.
	if was, is := int(before["pending_timers"]), int(after["pending_timers"]); was >= s.Devices || is < s.Devices {
		return fmt.Errorf("the replan did not fall within the commands: %d timers before, %d after", was, is)
	}
	if earliest := slices.Min(late); earliest < 0 {
		return fmt.Errorf("a command came %.3f ms early", -earliest)
	}
	const atMidnight = int(probesBefore / step)
	f.add(worstBefore, slices.Max(late[:atMidnight]))
	f.add(worstAfter, slices.Max(late[atMidnight:]))
	f.add(eachLate, late[atMidnight:]...)
	return nil
}
