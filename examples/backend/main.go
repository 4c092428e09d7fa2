// Command backend is an example back end. It brings many gateways to the
// schedules in a file, using only the public MQTT protocol, and then exits.
//
//	backend -broker mqtt://a:1883,mqtt://b:1883 wanted.json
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
	"os"
	"strings"
	"time"
)

func main() {
	brokers := flag.String("broker", "mqtt://127.0.0.1:1883", "broker `URLs`, with commas between, tried in turn")
	batch := flag.Int("batch", 100, "the most schedules in one request")
	resend := flag.Duration("resend", 5*time.Second, "how long to wait for an answer")
	timeout := flag.Duration("timeout", 10*time.Minute, "when to give up")
	flag.Parse()
	if flag.NArg() != 1 || *batch < 1 || *resend <= 0 || strings.Contains(*brokers, "@") {
		fmt.Fprintln(os.Stderr, "usage: [MQTT_USERNAME=... MQTT_PASSWORD=...] backend [flags] WANTED.json")
		flag.PrintDefaults()
		os.Exit(2)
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
