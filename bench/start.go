package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

func (b *bench) start() ([]result.Row, error) {
	s := site{Devices: b.large}
	if err := b.seed(s); err != nil {
		return nil, err
	}
	f := b.inTurn("start", contender{"tapwheel", func(f figures) error { return b.timeStart(s, f) }}, b.cronInMemory(s, 0))
	return []result.Row{within(result.Row{
		Work: fmt.Sprintf("start with %d devices: first command", s.Devices), Ours: f[0].median(loading), Unit: "ms",
		Peer: "robfig/cron, loading", Theirs: f[1].median(loading),
	}, 1.5)}, nil
}

func (b *bench) timeStart(s site, f figures) error {
	r, err := b.newRig(setup{site: s, broker: roomy(defaultInflight), offset: zoneOffset(night, time.Now())})
	if err != nil {
		return err
	}
	defer r.close()
	if err := r.startGateway(); err != nil {
		return err
	}
	select {
	case at := <-r.devices.first:
		f.add(loading, ms(at.Sub(r.gateway.started)))
		return nil
	case <-r.gateway.exited:
		return r.gateway.ended()
	case <-time.After(patience):
		return errors.New("no command arrived")
	}
}
