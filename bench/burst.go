package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

const (
	eachLate    quantity = "lateness of each command"
	lastArrival quantity = "lateness of the last command"
	commandSize quantity = "bytes in a command"
	peakRSS     quantity = "peak RSS"
)

// noRetries keeps a repeat from hiding a lost command.
const noRetries = "[retry]\nfirst = \"1h\"\nmax = \"1h\"\n"

var peerNames = []peerName{barePaho, cronPaho, preEncoded}

// warmUp is a first guess at how long a gateway takes to fall quiet.
func warmUp(s site) time.Duration { return time.Second + time.Duration(s.Devices)*150*time.Microsecond }

// race has tapwheel and then each peer switch a site on. The subscriber
// answers nobody until the last command is in.
func (b *bench) race(work string, s site, qos byte, peers []peerName) (ours figures, theirs []figures) {
	base := setup{site: s, qos: qos, broker: roomy(b.inflight), config: noRetries}
	contenders := []contender{{"tapwheel", func(f figures) error { return b.switchOn(base, f) }}}
	for _, name := range peers {
		contenders = append(contenders, contender{string(name), func(f figures) error { return b.peerSwitchOn(name, base, f) }})
	}
	all := b.inTurn(work, contenders...)
	for i, f := range all {
		if size, want := f.median(commandSize), all[0].median(commandSize); math.Abs(size-want) > 0 {
			log.Printf("%s: %s FAILED: its commands have %g bytes, and tapwheel's %g", work, contenders[i].name, size, want)
			all[i] = nil
		}
	}
	return all[0], all[1:]
}

func (b *bench) switchOn(s setup, f figures) error {
	return b.onTime(fmt.Sprint("tapwheel ", s.Devices), warmUp(s.site), func(due time.Time, ready func() error) error {
		s.offset = zoneOffset(opening, due)
		r, err := b.quietRig(s)
		if err != nil {
			return err
		}
		defer r.close()
		if err := r.timeArrivals(due, ready, f); err != nil {
			return err
		}
		// The peak includes what follows a burst: confirmations, statuses and history.
		if err := r.devices.confirmOn(); err != nil {
			return err
		}
		err = r.settle()
		f.add(peakRSS, r.gateway.peakMiB())
		return err
	})
}

func (b *bench) peerSwitchOn(name peerName, s setup, f figures) error {
	return b.onTime(fmt.Sprint(name, " ", s.Devices), warmUp(s.site)/5, func(due time.Time, ready func() error) error {
		r, err := b.newRig(s)
		if err != nil {
			return err
		}
		defer r.close()
		p, _, err := r.startPeer(order{Peer: name, Due: due})
		if err != nil {
			return err
		}
		if err := r.timeArrivals(due, ready, f); err != nil {
			return cmp.Or(p.ended(), err)
		}
		f.add(peakRSS, p.peakMiB())
		return p.ended()
	})
}

func (r *rig) timeArrivals(due time.Time, ready func() error, f figures) error {
	if err := ready(); err != nil {
		return err
	}
	r.devices.silent.Store(true)
	late, err := r.devices.lateness(r.Devices, due, r.Step)
	if err != nil {
		return err
	}
	if earliest := slices.Min(late); earliest < 0 && r.Step == 0 {
		return fmt.Errorf("a command came %.3f ms early", -earliest)
	}
	f.add(commandSize, float64(r.devices.onSize.Load()))
	f.add(eachLate, late...)
	f.add(lastArrival, slices.Max(late))
	return nil
}

func (b *bench) lone() (rows []result.Row, err error) {
	s := site{Devices: (b.samples + b.runs - 1) / b.runs, Step: time.Second}
	if err := b.seed(s); err != nil {
		return nil, err
	}
	ours, theirs := b.race("lone", s, 1, peerNames[:2])
	row := func(name string, q float64, peer int) result.Row {
		return result.Row{
			Work: fmt.Sprintf("lone command, QoS 1: %s of %d", name, s.Devices*b.runs), Ours: ours.quantile(eachLate, q), Unit: "ms late",
			Peer: string(peerNames[peer]), Theirs: theirs[peer].quantile(eachLate, q),
		}
	}
	return []result.Row{
		atLeast(row("earliest", 0, 0), 0),
		atMost(row("median", 0.5, 0), 2), row("median", 0.5, 1),
		atMost(row("p99", 0.99, 0), 5), row("p99", 0.99, 1),
	}, nil
}

func (b *bench) burst() (rows []result.Row, err error) {
	memoryLimits := map[int]float64{b.large: 100, b.small: 40}
	for _, n := range slices.Compact([]int{b.small, b.medium, b.large}) {
		if err := b.seed(site{Devices: n}); err != nil {
			return rows, err
		}
		for _, qos := range []byte{1, 0} {
			work := fmt.Sprintf("burst of %d, QoS %d", n, qos)
			ours, theirs := b.race(work, site{Devices: n}, qos, peerNames)
			row := func(name string, q quantity, unit string, peer int) result.Row {
				return result.Row{Work: work + name, Ours: ours.median(q), Unit: unit, Peer: string(peerNames[peer]), Theirs: theirs[peer].median(q)}
			}
			last := fmt.Sprintf(", %d in flight: last arrival", b.inflight)
			speed, memory := row(last, lastArrival, "ms", 2), row(": peak RSS", peakRSS, "MiB", 1)
			if n == b.medium {
				speed = within(speed, 1.1)
			}
			if limit, has := memoryLimits[n]; has {
				memory = atMost(memory, limit)
			}
			rows = append(rows, speed, row(last, lastArrival, "ms", 0), row(last, lastArrival, "ms", 1), memory)
		}
	}
	return rows, nil
}
