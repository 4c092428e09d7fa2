// Command backend is an example back end. It brings many gateways to the
// schedules in a file, using only the public MQTT protocol, and then exits.
//
//	backend -broker mqtt://a:1883,mqtt://b:1883 wanted.json
//
// It also keeps mirrors of gateways, rebuilds one from its mirror, and prints a month's energy.
//
//	backend -mirror DIR site-1 site-2
//	backend -rebuild DIR site-1
//	backend -month 2026-09 site-1 site-2
//
// The login, if any, comes from $MQTT_USERNAME and $MQTT_PASSWORD.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

func main() {
	brokers := flag.String("broker", "mqtt://127.0.0.1:1883", "broker `URLs`, with commas between, tried in turn")
	batch := flag.Int("batch", 100, "the most schedules in one request")
	resend := flag.Duration("resend", 5*time.Second, "how long to wait for an answer")
	timeout := flag.Duration("timeout", 10*time.Minute, "when to give up, unless mirroring")
	mirrors := flag.String("mirror", "", "keep the gateways' mirrors in a `FOLDER`, until stopped")
	from := flag.String("rebuild", "", "give blank gateways what their mirrors in a `FOLDER` have")
	var month time.Time
	flag.Func("month", "print each device's kWh in a `MONTH`, such as 2026-09", func(text string) (err error) {
		month, err = time.Parse("2006-01", text)
		return err
	})
	flag.Parse()
	var jobs []func(*line) error
	if *mirrors != "" {
		*timeout = math.MaxInt64
		jobs = append(jobs, func(l *line) error { return follow(l, filepath.Join(*mirrors, l.id+".json")) })
	}
	if *from != "" {
		jobs = append(jobs, func(l *line) error { return rebuild(l, filepath.Join(*from, l.id+".json")) })
	}
	if !month.IsZero() {
		jobs = append(jobs, func(l *line) error { return printMonth(l, month) })
	}
	if flag.NArg() < 1 || len(jobs) > 1 || (len(jobs) == 0 && flag.NArg() > 1) || *batch < 1 || *resend <= 0 || strings.Contains(*brokers, "@") {
		fmt.Fprintln(os.Stderr, "usage: [MQTT_USERNAME=... MQTT_PASSWORD=...] backend [flags] {WANTED.json | {-mirror | -rebuild | -month} VALUE GATEWAY...}")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if len(jobs) == 1 {
		if err := forEach(flag.Args(), strings.Split(*brokers, ","), *resend, *timeout, jobs[0]); err != nil {
			log.Fatal(err)
		}
		return
	}
	wanted, err := readWanted(flag.Arg(0))
	if err != nil {
		log.Fatalf("%s: %v", flag.Arg(0), err)
	}
	all := fleet{}
	for id, schedules := range wanted {
		all[id] = newSite(id, schedules, *batch, *resend)
	}

	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	all.rollOut(ctx, strings.Split(*brokers, ","))
	cancel()
	if err := all.outcome(); err != nil {
		log.Fatalf("not every gateway has converged:\n%v", err)
	}
	fmt.Printf("converged: %d of %[1]d gateways\n", len(all))
}

// forEach does a job for each gateway, and starts it again on the next broker whenever a connection fails.
func forEach(ids, brokers []string, resend, timeout time.Duration, job func(*line) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	failures := make([]error, len(ids))
	var running sync.WaitGroup
	for n, id := range ids {
		running.Go(func() {
			for i := 0; ; i++ {
				l, err := dial(ctx, brokers[i%len(brokers)], id, resend)
				again := err != nil
				if !again {
					err = job(l)
					again = l.ctx.Err() != nil
				}
				l.close()
				if err == nil {
					return
				}
				log.Printf("%s: %v", id, err)
				if !again || ctx.Err() != nil {
					failures[n] = fmt.Errorf("%s: not done", id)
					return
				}
				time.Sleep(500 * time.Millisecond)
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// target is whose schedule it is. One field is set.
type target struct{ Device, Group string }

func (t target) String() string { return t.Device + t.Group }

// schedule is a payload of the verb "schedule". The gateway checks the rest of it.
type schedule struct {
	target
	Revision *int64
	payload  json.RawMessage
}

// readWanted reads {"<gateway id>": [<schedule>, ...], ...}.
func readWanted(path string) (map[string][]schedule, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var payloads map[string][]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &payloads); err != nil {
		return nil, err
	}
	if len(payloads) == 0 {
		return nil, errors.New("names no gateway")
	}
	wanted := map[string][]schedule{}
	for id, list := range payloads {
		if id == "" || strings.ContainsAny(id, "/+# ") {
			return nil, fmt.Errorf("%q is not a gateway's id", id)
		}
		wanted[id] = nil
		seen := map[target]bool{}
		for i, payload := range list {
			s := schedule{payload: payload}
			if err := json.Unmarshal(payload, &s); err != nil {
				return nil, fmt.Errorf("%s[%d]: %w", id, i, err)
			}
			if s.Revision == nil || (s.Device == "") == (s.Group == "") || seen[s.target] {
				return nil, fmt.Errorf("%s[%d]: needs a revision, and a device or a group that no other entry has", id, i)
			}
			seen[s.target] = true
			wanted[id] = append(wanted[id], s)
		}
	}
	return wanted, nil
}
