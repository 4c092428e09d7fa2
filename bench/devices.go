package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapwheel/tapwheel/bench/wire"
)

// devices is the subscriber of every contender. It notes when each device is
// first told on, and answers commands as native firmware does.
type devices struct {
	silent  atomic.Bool
	onSize  atomic.Int64 // bytes of topic and payload in the latest on
	clients []*wire.Client
	first   chan time.Time // the arrival of the first command of any kind

	mu       sync.Mutex
	toldOn   []time.Time
	told     int
	lastNews time.Time
}

func newDevices(n int) *devices {
	return &devices{toldOn: make([]time.Time, n), first: make(chan time.Time, 1)}
}

func (r *rig) connectDevices() error {
	step := cmp.Or(r.perConnection, r.Devices)
	for first := 0; first < r.Devices; first += step {
		filters := []string{prefix + "/devices/+/command"}
		if r.perConnection > 0 {
			filters = nil
			for i := first; i < min(first+step, r.Devices); i++ {
				filters = append(filters, commandTopic(i))
			}
		}
		client, err := wire.Dial(r.address, deviceID(first), r.qos, filters, r.devices.receive)
		if err != nil {
			return err
		}
		r.closers, r.devices.clients = append(r.closers, client.Close), append(r.devices.clients, client)
		if r.embedded { // the gateway is running already, so the device has missed a command
			client.Publish(prefix+"/devices/"+deviceID(first)+"/online", 0, []byte("true"))
			if err := client.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

var stateOn, stateOff = []byte(`{"state":"on"}`), []byte(`{"state":"off"}`)

func (d *devices) receive(client *wire.Client, m wire.Message) {
	select {
	case d.first <- m.At:
	default:
	}
	device, state := bytes.TrimSuffix(m.Topic, []byte("/command")), stateOff
	if bytes.HasPrefix(m.Payload, stateOn[:len(stateOn)-1]) {
		state = stateOn
		d.onSize.Store(int64(len(m.Topic) + len(m.Payload)))
		if i, err := strconv.Atoi(string(device[len(prefix+"/devices/d"):])); err == nil && i < len(d.toldOn) {
			d.noteOn(i, m.At)
		}
	}
	if !d.silent.Load() {
		client.Publish(string(device)+"/state", 0, state)
	}
}

func (d *devices) noteOn(i int, at time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.toldOn[i].IsZero() {
		d.toldOn[i], d.lastNews = at, at
		d.told++
	}
}

// lateness waits for the first n devices to be told on, and gives each one's
// lateness in ms. It gives nothing if one is missing.
func (d *devices) lateness(n int, due time.Time, step time.Duration) ([]float64, error) {
	const silence = time.Minute
	time.Sleep(time.Until(due.Add(time.Duration(n-1)*step - 10*time.Millisecond)))
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		d.mu.Lock()
		told, lastNews := d.told, d.lastNews
		d.mu.Unlock()
		if told >= n {
			break
		}
		if min(time.Since(began), time.Since(lastNews)) > silence {
			return nil, fmt.Errorf("only %d of %d commands arrived", told, n)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	late := make([]float64, n)
	for i, at := range d.toldOn[:n] {
		if at.IsZero() {
			return nil, fmt.Errorf("another device was switched on, and %s was not", deviceID(i))
		}
		late[i] = ms(at.Sub(due.Add(time.Duration(i) * step)))
	}
	return late, nil
}

// confirmOn sends the answers that were held back.
func (d *devices) confirmOn() error {
	for i := range len(d.toldOn) {
		d.clients[0].Publish(prefix+"/devices/"+deviceID(i)+"/state", 0, stateOn)
	}
	return d.clients[0].Flush()
}
