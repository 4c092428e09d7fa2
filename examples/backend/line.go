package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

// line is a connection about one gateway, with one request under way at a time.
type line struct {
	*connection
	id     string
	resend time.Duration
	// heard has the statuses and changes that came while a reply was awaited.
	heard []mqtt.Message
}

type payload = map[string]any

// result is a reply to a read or a write.
type result struct {
	RequestID string `json:"request_id"`
	OK        bool
	Error     refusal
	Data      json.RawMessage
	Next      string
}

type refusal struct{ Code, Field, Message string }

func (r refusal) Error() string {
	return fmt.Sprintf("refused as %q at %q: %q", r.Code, r.Field, r.Message)
}

func dial(ctx context.Context, broker, id string, resend time.Duration) (*line, error) {
	prefix := "tapwheel/" + id
	c, err := connect(ctx, broker, prefix+"/reply", prefix+"/status", prefix+"/changes")
	return &line{connection: c, id: id, resend: resend}, err
}

// ask sends a request until it is answered. A repeat has the same id and bytes, so it is applied once at most.
func (l *line) ask(verb string, keys payload) (result, error) {
	request := payload{"request_id": rand.Text()}
	maps.Copy(request, keys)
	text, err := json.Marshal(request)
	if err != nil {
		return result{}, err
	}
	var qos byte = 1
	if verb == "get" || verb == "usage" {
		qos = 0 // so that repeats do not fill the queue of a gateway that is away
	}
	for again := time.After(0); ; {
		select {
		case <-l.ctx.Done():
			return result{}, context.Cause(l.ctx)
		case <-again:
			l.client.Publish("tapwheel/"+l.id+"/request/"+verb, qos, false, text)
			again = time.After(l.resend)
		case m := <-l.inbox:
			var a result
			switch {
			case !strings.HasSuffix(m.Topic(), "/reply"):
				l.heard = append(l.heard, m)
			case json.Unmarshal(m.Payload(), &a) != nil, a.RequestID != request["request_id"], a.Error.Code == "unavailable":
			case a.OK:
				return a, nil
			default:
				return a, fmt.Errorf("%s: %w", verb, a.Error)
			}
		}
	}
}

// pages gives the data of each page of a read.
func pages[T any](l *line, verb string, keys payload) (all []T, err error) {
	for {
		a, err := l.ask(verb, keys)
		if err != nil {
			return nil, err
		}
		var page T
		if err := json.Unmarshal(a.Data, &page); err != nil {
			return nil, err
		}
		if all = append(all, page); a.Next == "" {
			return all, nil
		}
		keys["after"] = a.Next
	}
}

// next gives the next message that is no reply to ask.
func (l *line) next() (mqtt.Message, error) {
	if len(l.heard) > 0 {
		m := l.heard[0]
		l.heard = l.heard[1:]
		return m, nil
	}
	select {
	case m := <-l.inbox:
		return m, nil
	case <-l.ctx.Done():
		return nil, context.Cause(l.ctx)
	}
}

func (l *line) idle() bool { return len(l.heard)+len(l.inbox) == 0 }

// printMonth prints each device's energy: by its meter, and else by its rated power.
func printMonth(l *line, month time.Time) error {
	type page struct {
		Rows []struct {
			Device    string
			Metered   float64 `json:"metered_kwh"`
			Estimated float64 `json:"estimated_kwh"`
		}
	}
	all, err := pages[page](l, "usage", payload{"from": month.Format(time.DateOnly), "to": month.AddDate(0, 1, -1).Format(time.DateOnly)})
	if err != nil {
		return err
	}
	metered, estimated := map[string]float64{}, map[string]float64{}
	for _, page := range all {
		for _, row := range page.Rows {
			metered[row.Device] += row.Metered
			estimated[row.Device] += row.Estimated
		}
	}
	for _, device := range sortedKeys(metered) {
		fmt.Printf("%s\t%s\t%.3f kWh metered\t%.3f kWh estimated\n", l.id, device, metered[device], estimated[device])
	}
	return nil
}
