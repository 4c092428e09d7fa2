package main

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/robfig/cron/v3"

	"github.com/tapwheel/tapwheel/bench/wire"
)

// peerVariable makes this program a peer, so that a peer's memory is its own.
const peerVariable = "TAPWHEEL_BENCH_PEER"

type peerName string

const (
	barePaho peerName = "bare paho"
	cronPaho peerName = "robfig/cron"
	// preEncoded has nothing to do at the due instant but write, and so shows the broker's limit.
	preEncoded peerName = "pre-encoded packets"
)

// order is a peer's work.
type order struct {
	Peer     peerName
	Site     site
	Address  string
	QoS      byte
	Due      time.Time // when the first device opens
	Replaces int       // schedules to replace after loading
}

// readiness is what a peer prints once it has only to wait.
type readiness struct{ Load, Replace time.Duration }

func (r *rig) startPeer(o order) (p *process, ready readiness, err error) {
	o.Site, o.Address, o.QoS = r.site, r.address, r.qos
	text, err := json.Marshal(o)
	if err != nil {
		return nil, ready, err
	}
	cmd := exec.Command(r.peerProgram)
	cmd.Env = append(os.Environ(), peerVariable+"="+string(text))
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, ready, err
	}
	if p, err = r.start(cmd); err != nil {
		return nil, ready, err
	}
	if json.NewDecoder(output).Decode(&ready) != nil {
		p.kill()
		return nil, ready, p.ended()
	}
	return p, ready, nil
}

// peer sends what tapwheel would, with up to 1,000 messages in flight.
type peer struct {
	order
	zone     *time.Location
	client   paho.Client
	inFlight chan paho.Token
}

// runPeer returns only if it fails.
func runPeer(text string) error {
	p := &peer{inFlight: make(chan paho.Token, 1000)}
	if err := json.Unmarshal([]byte(text), &p.order); err != nil {
		return err
	}
	p.zone = time.FixedZone(zoneName, zoneOffset(opening, p.Due))
	if p.Peer == preEncoded {
		return p.writeEncoded()
	}
	p.client = paho.NewClient(paho.NewClientOptions().AddBroker("tcp://" + p.Address).
		SetLogger(slog.New(slog.DiscardHandler)). // the default formats each debug line before it drops it
		SetClientID("peer").SetProtocolVersion(4).SetAutoReconnect(false))
	if token := p.client.Connect(); token.Wait() && token.Error() != nil {
		return token.Error()
	}
	var ready readiness
	if p.Peer == cronPaho {
		ready = p.loadCron()
	} else {
		go p.sendInOrder()
	}
	if err := json.NewEncoder(os.Stdout).Encode(ready); err != nil {
		return err
	}
	for {
		if token := <-p.inFlight; token.Wait() && token.Error() != nil {
			return token.Error()
		}
	}
}

func (p *peer) writeEncoded() error {
	client, err := wire.Dial(p.Address, "peer", 0, []string{"unused"}, nil)
	if err != nil {
		return err
	}
	send := client.Encode(func(c *wire.Client) {
		for i := range p.Site.Devices {
			c.Publish(commandTopic(i), p.QoS, p.payload(i, true))
		}
	})
	if err := json.NewEncoder(os.Stdout).Encode(readiness{}); err != nil {
		return err
	}
	time.Sleep(time.Until(p.Due))
	if err := send(); err != nil {
		return err
	}
	select {} // the client goes on reading acknowledgements
}

func (p *peer) publish(i int, on bool) paho.Token {
	return p.client.Publish(commandTopic(i), p.QoS, false, p.payload(i, on))
}

func (p *peer) payload(i int, on bool) []byte {
	payload := append(make([]byte, 0, 128), `{"state":"off","reason":"schedule","at":"`...)
	if on {
		payload = append(payload[:0], `{"state":"on","reason":"schedule","at":"`...)
	}
	payload = time.Now().In(p.zone).AppendFormat(payload, time.RFC3339)
	if on {
		payload = p.Due.Add(p.Site.off(i)-opening).In(p.zone).AppendFormat(append(payload, `","until":"`...), time.RFC3339)
	}
	return append(payload, `"}`...)
}

func (p *peer) sendInOrder() {
	for i := range p.Site.Devices {
		time.Sleep(time.Until(p.Due.Add(p.Site.on(i) - opening)))
		p.inFlight <- p.publish(i, true)
	}
}

// loadCron gives each device a job for on and one for off.
func (p *peer) loadCron() (ready readiness) {
	jobs := cron.New(cron.WithSeconds(), cron.WithLocation(p.zone))
	// Each job is a goroutine, and paho fails beyond 65,535 unacknowledged messages.
	window := make(chan struct{}, cap(p.inFlight))
	add := func(i int, at time.Duration, on bool) cron.EntryID {
		hour, minute, second := time.Time{}.Add(at).Clock()
		id, err := jobs.AddFunc(fmt.Sprintf("%d %d %d * * 0-6", second, minute, hour), func() {
			window <- struct{}{}
			if token := p.publish(i, on); token.Wait() && token.Error() != nil {
				log.Fatal(token.Error())
			}
			<-window
		})
		if err != nil {
			log.Fatal(err)
		}
		return id
	}
	ids := make([][2]cron.EntryID, p.Site.Devices)
	set := func(i int) { ids[i] = [2]cron.EntryID{add(i, p.Site.on(i), true), add(i, p.Site.off(i), false)} }

	began := time.Now()
	for i := range ids {
		set(i)
	}
	jobs.Start()
	jobs.Remove(0) // no such job; it returns once every job's time is worked out
	ready.Load, began = time.Since(began), time.Now()
	for n := range p.Replaces {
		i := scattered(n, len(ids))
		jobs.Remove(ids[i][0])
		jobs.Remove(ids[i][1])
		set(i)
	}
	ready.Replace = time.Since(began) / time.Duration(max(1, p.Replaces))
	return ready
}

// scattered picks the nth of a number of devices, in an order that jumps about.
func scattered(n, devices int) int { return int(int64(n) * 7919 % int64(devices)) }
