package fleet

import (
	"encoding/json"
	"fmt"
	"time"
)

const (
	// Each device switches once a period. Their turns are spread over its
	// seconds, so that every gateway has switches due in every second.
	period = 40 * time.Second
	// edgeCount makes the schedules outlast any run.
	edgeCount = 24
)

// plan is the size of the fleet, and when its devices switch.
type plan struct {
	gateways, devices int
	epoch             time.Time // a whole second, in UTC
}

func gatewayID(g int) string { return fmt.Sprintf("site-%02d", g) }
func deviceID(d int) string  { return fmt.Sprintf("tap-%03d", d) }

// edge is a device's nth switch: on if n is even, and otherwise off.
func (p plan) edge(device, n int) time.Time {
	return p.epoch.Add(time.Duration(device)*time.Second%period + time.Duration(n)*period)
}

type window struct {
	Days string `json:"days"`
	On   string `json:"on"`
	Off  string `json:"off"`
}

// windows gives every revision the same edges during the run, so that a switch
// is due whichever is in force. A window half a day away tells them apart.
func (p plan) windows(device, revision int) (all []window) {
	add := func(on, off time.Time) {
		all = append(all, window{"daily", on.Format(time.TimeOnly), off.Format(time.TimeOnly)})
	}
	for n := 0; n < edgeCount; n += 2 {
		add(p.edge(device, n), p.edge(device, n+1))
	}
	later := p.epoch.Add(12 * time.Hour)
	add(later, later.Add(time.Duration(revision)*time.Hour))
	return all
}

// wanted is the example back end's input.
func (p plan) wanted(revision int) (string, error) {
	type schedule struct {
		Device   string   `json:"device"`
		Revision int      `json:"revision"`
		Windows  []window `json:"windows"`
	}
	all := map[string][]schedule{}
	for g := range p.gateways {
		for d := range p.devices {
			all[gatewayID(g)] = append(all[gatewayID(g)], schedule{deviceID(d), revision, p.windows(d, revision)})
		}
	}
	text, err := json.Marshal(all)
	return string(text), err
}
