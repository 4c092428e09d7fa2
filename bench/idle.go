package main

import (
	"cmp"
	"fmt"
	"log"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

// clockRecord is how often an idle gateway writes. A shorter run says nothing of the disk.
const clockRecord = 10 * time.Minute

func (b *bench) idle() ([]result.Row, error) {
	s, length := site{Devices: b.small}, cmp.Or(b.length, 21*time.Minute)
	r, err := b.nightRig(s)
	if err != nil {
		return nil, err
	}
	defer r.close()
	// The start's history travels with this commit, and so is not scaled to a day.
	if err := cmp.Or(r.backend.ask("schedule", s.schedule(0, 2)), r.settle()); err != nil {
		return nil, err
	}
	log.Printf("idle: waiting for %v", length)
	cpu, written := r.gateway.cpuSeconds(), r.gateway.counter("io", "write_bytes")
	time.Sleep(length)
	cpu, written = r.gateway.cpuSeconds()-cpu, r.gateway.counter("io", "write_bytes")-written

	work := fmt.Sprintf("idle for %v, %d devices: ", length, s.Devices)
	rows := []result.Row{
		atMost(result.Row{Work: work + "processor", Ours: 100 * cpu / length.Seconds(), Unit: "% of a core"}, 0.1),
		{Work: work + "RSS", Ours: r.gateway.counter("status", "VmRSS") / 1024, Unit: "MiB"},
	}
	switch {
	case length <= clockRecord:
		log.Printf("idle: writes to disk need a run of over %v", clockRecord)
	case written == 0:
		return rows, fmt.Errorf("no write was counted; is %s on a real disk?", b.dir)
	default:
		perDay := written / 1e6 * day.Seconds() / length.Seconds()
		rows = append(rows, atMost(result.Row{Work: work + "written to disk", Ours: perDay, Unit: "MB a day"}, 10))
	}
	return rows, r.gateway.ended()
}
