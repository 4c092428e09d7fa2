package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

const (
	allConfirmed quantity = "time until every device has confirmed"
	repeats      quantity = "commands repeated"
)

func (b *bench) answered() (rows []result.Row, err error) {
	// Mosquitto's limits are for each client. A real device has them to itself,
	// so a connection stands for fewer devices than its queue holds.
	const perConnection = 500
	for _, n := range slices.Compact([]int{b.medium, b.large}) {
		for _, qos := range []byte{1, 0} {
			work := fmt.Sprintf("%d that answer, QoS %d, default limits", n, qos)
			more, err := b.confirmedRows(work, setup{site: site{Devices: n}, qos: qos, perConnection: perConnection})
			if rows = append(rows, more...); err != nil {
				return rows, err
			}
		}
	}
	return rows, nil
}

func (b *bench) embedded() ([]result.Row, error) {
	return b.confirmedRows(fmt.Sprintf("embedded broker, %d connections, QoS 0", b.small),
		setup{site: site{Devices: b.small}, embedded: true, perConnection: 1})
}

func (b *bench) confirmedRows(work string, s setup) ([]result.Row, error) {
	if err := b.seed(s.site); err != nil {
		return nil, err
	}
	f := b.inTurn(work, contender{"tapwheel", func(f figures) error {
		return b.onTime(work, warmUp(s.site), func(due time.Time, ready func() error) error {
			s.offset = zoneOffset(opening, due)
			r, err := b.quietRig(s)
			if err != nil {
				return err
			}
			defer r.close()
			return r.timeConfirmations(due, ready, f)
		})
	}})[0]
	confirmed := f.median(allConfirmed)
	return []result.Row{
		{Work: work + ": last arrival", Ours: f.median(lastArrival), Unit: "ms"},
		{Work: work + ": all confirmed", Ours: confirmed, Unit: "ms", Target: "every device", Met: !math.IsNaN(confirmed)},
		{Work: work + ": repeated", Ours: f.median(repeats), Unit: "commands"},
		{Work: work + ": peak RSS", Ours: f.median(peakRSS), Unit: "MiB"},
	}, nil
}

func (r *rig) timeConfirmations(due time.Time, ready func() error, f figures) error {
	before, err := r.metrics()
	if err != nil {
		return err
	}
	if err := ready(); err != nil {
		return err
	}
	late, err := r.devices.lateness(r.Devices, due, 0)
	if err != nil {
		return err
	}
	var after metrics
	err = r.awaitMetrics("every device to confirm on", func(m metrics) bool {
		after = m
		return int(m[`devices{wanted="on"}`]) == r.Devices && m["devices_unconfirmed"] == 0
	})
	if err != nil {
		return fmt.Errorf("%w; %.0f have not", err, after["devices_unconfirmed"])
	}
	f.add(allConfirmed, ms(time.Since(due)))
	f.add(lastArrival, slices.Max(late))
	f.add(repeats, after["retries_total"]-before["retries_total"])
	err = r.settle()
	f.add(peakRSS, r.gateway.peakMiB())
	return err
}
