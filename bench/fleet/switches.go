package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

// dispensers plays every device, on one Mosquitto. It confirms each command,
// and notes when one changes a device's state.
type dispensers struct {
	url    string
	client mqtt.Client

	mu       sync.Mutex
	switches map[string][]flip // by command topic
}

type flip struct {
	at time.Time
	on bool
}

func startDispensers(l *lab) (*dispensers, error) {
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto"
	}
	free, err := freeAddresses(1)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(free[0])
	text := fmt.Sprintf("listener %s %s\nallow_anonymous true\nset_tcp_nodelay true\nmax_queued_messages 20000\nuser root\n", port, host)
	if _, err := l.start("mosquitto.conf", text, program, "-c"); err != nil {
		return nil, err
	}
	d := &dispensers{url: "mqtt://" + free[0], switches: map[string][]flip{}}
	if d.client, err = connect(d.url); err != nil {
		return nil, err
	}
	token := d.client.Subscribe("tapwheel/+/devices/+/command", 0, d.obey)
	if !token.WaitTimeout(patience) {
		return nil, errors.New("no answer to the devices' subscription")
	}
	return d, token.Error()
}

func (d *dispensers) obey(client mqtt.Client, m mqtt.Message) {
	now := time.Now()
	var command struct{ State string }
	if json.Unmarshal(m.Payload(), &command) != nil {
		return // it will count as missed
	}
	client.Publish(strings.TrimSuffix(m.Topic(), "command")+"state", 0, false, command.State)
	d.mu.Lock()
	defer d.mu.Unlock()
	on, past := command.State == "on", d.switches[m.Topic()]
	if len(past) == 0 || past[len(past)-1].on != on {
		d.switches[m.Topic()] = append(past, flip{now, on})
	}
}

// verdict compares the switches with the edges that were due.
type verdict struct {
	due, missed, early int
	// stray counts switches that no edge explains.
	stray    int
	lateness []time.Duration
}

// judge covers the edges from one instant up to another.
func (d *dispensers) judge(p plan, from, to time.Time) (v verdict) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for g := range p.gateways {
		for device := range p.devices {
			v.add(p, device, d.switches["tapwheel/"+gatewayID(g)+"/devices/"+deviceID(device)+"/command"], from, to)
		}
	}
	slices.Sort(v.lateness)
	return v
}

// add gives each edge the first switch to its state within half a period.
func (v *verdict) add(p plan, device int, flips []flip, from, to time.Time) {
	within := func(t time.Time) bool { return !t.Before(from) && t.Before(to) }
	flips = slices.Clone(flips)
	for n := range edgeCount {
		due := p.edge(device, n)
		i := slices.IndexFunc(flips, func(f flip) bool { return f.on == (n%2 == 0) && f.at.Sub(due).Abs() < period/2 })
		if within(due) {
			v.due++
			switch {
			case i < 0:
				v.missed++
			case flips[i].at.Before(due):
				v.early++
			default:
				v.lateness = append(v.lateness, flips[i].at.Sub(due))
			}
		}
		if i >= 0 {
			flips = slices.Delete(flips, i, i+1)
		}
	}
	for _, f := range flips {
		if within(f.at) {
			v.stray++
		}
	}
}
