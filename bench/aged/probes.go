package aged

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/bench/wire"
)

// Probes are native devices that booked overrides switch on one after another, then off, and so on.
const (
	probeCount = 64
	probeStep  = 5 * time.Millisecond
	// A round is an on and an off for each probe, and takes one booking of the 16 that it can hold.
	roundEdges  = 2 * probeCount
	roundsAhead = 14
)

func probeID(i int) string { return fmt.Sprintf("p%02d", i) }

// probes notes when the command of each edge arrives. Edge e is probe e%probeCount's.
type probes struct {
	first time.Time

	mu      sync.Mutex
	arrived []time.Time // by edge; zero for one that was passed over
	failure error
}

func (p *probes) due(edge int) time.Time { return p.first.Add(time.Duration(edge) * probeStep) }

// edgeAt gives the last edge that was due by then.
func (p *probes) edgeAt(t time.Time) int { return int(t.Sub(p.first) / probeStep) }

func (p *probes) receive(client *wire.Client, m wire.Message) {
	device := bytes.TrimSuffix(m.Topic, []byte("/command"))
	client.Publish(string(device)+"/state", 0, m.Payload)
	if i, err := strconv.Atoi(string(device[len(device)-2:])); err == nil {
		p.note(i, bytes.HasPrefix(m.Payload, []byte(`{"state":"on"`)), m.At)
	}
}

// note credits a command to the probe's last edge to that state.
func (p *probes) note(probe int, on bool, at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edge := probe
	if !on {
		edge += probeCount
	}
	if p.first.IsZero() || at.Before(p.due(edge)) {
		return
	}
	edge += (p.edgeAt(at) - edge) / roundEdges * roundEdges
	for len(p.arrived) <= edge {
		p.arrived = append(p.arrived, time.Time{})
	}
	if p.arrived[edge].IsZero() {
		p.arrived[edge] = at
	}
}

// keepBooked books rounds until ctx ends.
func (p *probes) keepBooked(ctx context.Context, post func(path, body string) error) {
	for round := 0; ; round++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(p.due((round - roundsAhead) * roundEdges))):
		}
		err := post("/api/v1/override", each(probeCount, func(i int) string {
			on := round*roundEdges + i
			return fmt.Sprintf(`{"device":%q,"state":"on","from":%q,"until":%q}`,
				probeID(i), p.due(on).Format(time.RFC3339Nano), p.due(on+probeCount).Format(time.RFC3339Nano))
		}))
		// A round that ended before it could be booked is refused, and its edges count as late.
		if err != nil && time.Now().Before(p.due(round*roundEdges+probeCount)) {
			p.mu.Lock()
			p.failure = fmt.Errorf("booking probes: %w", err)
			p.mu.Unlock()
			return
		}
	}
}

// worst gives the greatest lateness of the edges due in a span, and of the next. A gateway that stalls
// for longer than a state lasts rightly sends nothing for it: that edge is as late as the next to arrive.
func (p *probes) worst(from, to time.Time) (worst time.Duration, err error) {
	last := p.edgeAt(to) + 1
	err = await("the probes", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return len(p.arrived) > last+2 || p.failure != nil
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := errors.Join(err, p.failure); err != nil {
		return 0, err
	}
	var arrival time.Time
	for edge := len(p.arrived) - 1; edge >= max(0, p.edgeAt(from)); edge-- {
		if !p.arrived[edge].IsZero() {
			arrival = p.arrived[edge]
		}
		late := arrival.Sub(p.due(edge))
		if p.arrived[edge].IsZero() {
			late = max(late, probeCount*probeStep)
		}
		if edge <= last {
			worst = max(worst, late)
		}
	}
	return worst, nil
}
