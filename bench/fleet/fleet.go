// Package fleet runs many gateways against a three-node nats-server cluster,
// and kills a node while the example back end rolls out new revisions.
package fleet

import (
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

const (
	// A switch must land in the second that its schedule names.
	lateLimit = time.Second
	patience  = 4 * time.Minute

	oldRevision, newRevision = 1, 2
	// batchesPerGateway leaves room for a kill between a gateway's requests.
	batchesPerGateway = 10
)

// Run runs 40 gateways of 200 devices. If anything falls short, it keeps every
// process's log and says where.
func Run() ([]result.Row, error) { return runSized(40, 200) }

type run struct {
	lab
	plan
	cluster    cluster
	dispensers *dispensers
}

func runSized(gateways, devices int) ([]result.Row, error) {
	dir, err := os.MkdirTemp("", "tapwheel-fleet-")
	if err != nil {
		return nil, err
	}
	r := &run{lab: lab{dir: dir}, plan: plan{gateways: gateways, devices: devices}}
	var rows []result.Row
	if err = r.setUp(); err == nil {
		rows, err = r.measure()
	}
	r.killAll()
	passed := err == nil
	for _, row := range rows {
		passed = passed && (row.Met || row.Target == "")
	}
	if !passed {
		log.Printf("fleet: the logs are in %s", dir)
		return rows, err
	}
	return rows, os.RemoveAll(dir)
}

// setUp leaves the fleet switching on the old revision.
func (r *run) setUp() (err error) {
	if err = r.build(); err != nil {
		return err
	}
	if r.cluster, err = startCluster(&r.lab); err != nil {
		return err
	}
	if r.dispensers, err = startDispensers(&r.lab); err != nil {
		return err
	}
	if err = r.startGateways(); err != nil {
		return err
	}
	log.Printf("fleet: %d gateways are online", r.gateways)
	r.epoch = time.Now().UTC().Truncate(time.Second).Add(-period)
	backEnd, err := r.rollOut(oldRevision, 0)
	if err != nil {
		return err
	}
	if <-backEnd.exited; backEnd.err != nil {
		return fmt.Errorf("the first rollout: %w", backEnd.err)
	}
	return nil
}

func (r *run) rollOut(revision, firstNode int) (*process, error) {
	wanted, err := r.wanted(revision)
	if err != nil {
		return nil, err
	}
	log.Printf("fleet: rolling out revision %d", revision)
	return r.start(fmt.Sprintf("revision-%d.json", revision), wanted, r.path("backend"),
		"-broker", strings.Join(r.cluster.urlsFrom(firstNode), ","),
		"-batch", fmt.Sprint(max(1, r.devices/batchesPerGateway)), "-timeout", patience.String())
}

// crash is what stood when the node was killed.
type crash struct {
	at               time.Time
	gateways, behind int
}

// killMidway kills a node once the first gateway has a fifth of its new
// revisions. What is still behind is counted afterwards, so it is a lower bound.
func (r *run) killMidway(victim node) (c crash, err error) {
	err = eventually("the rollout to start", 20*time.Millisecond, func() error {
		ids, err := r.onRevision(0, newRevision)
		if err == nil && len(ids) < r.devices/5 {
			err = fmt.Errorf("%s has %d new revisions", gatewayID(0), len(ids))
		}
		return err
	})
	if err != nil {
		return c, err
	}
	if c.gateways, err = victim.gateways(); err != nil {
		return c, err
	}
	victim.kill()
	c.at = time.Now()
	log.Printf("fleet: killed %s, which led the message stream", victim.name)
	for g := range r.gateways {
		ids, err := r.onRevision(g, newRevision)
		if err != nil {
			return c, err
		}
		c.behind += r.devices - len(ids)
	}
	return c, nil
}

func (r *run) measure() ([]result.Row, error) {
	time.Sleep(2 * lateLimit) // the commands that follow a new schedule are not edges
	from := time.Now()
	victim, err := r.cluster.leader()
	if err != nil {
		return nil, err
	}
	backEnd, err := r.rollOut(newRevision, victim)
	if err != nil {
		return nil, err
	}
	crash, err := r.killMidway(r.cluster[victim])
	if err != nil {
		return nil, err
	}
	<-backEnd.exited
	recovery := time.Since(crash.at).Seconds()
	if backEnd.err != nil {
		recovery = math.NaN()
	}
	log.Print("fleet: the back end has ended; watching every device switch once more")
	time.Sleep(period)
	to := time.Now()
	if to.After(r.edge(0, edgeCount-1)) {
		return nil, errors.New("the run outlasted the schedules")
	}
	time.Sleep(2 * lateLimit)
	v := r.dispensers.judge(r.plan, from, to)
	online := r.checkOnline(r.devices)
	current, err := r.countCurrent(newRevision)
	if err != nil {
		return nil, err
	}

	total := r.gateways * r.devices
	wrong := func(work string, n int) result.Row { return row(work, float64(n), "switches", "0", n == 0) }
	worst := v.quantile(1)
	return []result.Row{
		row("gateways on the killed node", float64(crash.gateways), "gateways", "1 or more", crash.gateways > 0),
		row("still on the old revision after the kill", float64(crash.behind), "devices", "1 or more", crash.behind > 0),
		row("from the kill until converged", recovery, "s", "converges", backEnd.err == nil),
		row("on the newest revision at the end", float64(current), "devices", fmt.Sprint(total), current == total),
		row(fmt.Sprintf("due in the %.0f s watched", to.Sub(from).Seconds()), float64(v.due), "switches", fmt.Sprint(total, " or more"), v.due >= total),
		wrong("missed", v.missed), wrong("early", v.early), wrong("not in the schedule", v.stray),
		row("lateness, median", v.quantile(0.5), "ms", "", false),
		row("lateness, p99", v.quantile(0.99), "ms", "", false),
		row("lateness, worst", worst, "ms", fmt.Sprint("under ", lateLimit.Milliseconds()), worst < float64(lateLimit.Milliseconds())),
	}, online
}

func row(work string, ours float64, unit, target string, met bool) result.Row {
	return result.Row{Work: "fleet: " + work, Ours: ours, Unit: unit, Target: target, Met: met}
}

// quantile is in milliseconds.
func (v verdict) quantile(q float64) float64 {
	if len(v.lateness) == 0 {
		return math.NaN()
	}
	return v.lateness[int(q*float64(len(v.lateness)-1))].Seconds() * 1000
}
