package backstop

import (
	"fmt"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/simdevice"
	"github.com/tapwheel/tapwheel/store"
)

const latency = 20 * time.Millisecond

var (
	monday   = time.Date(2026, 9, 7, 0, 0, 0, 0, time.UTC)
	profiles = must(devices.LoadProfiles("tapwheel/site", nil))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a gateway, its broker and its plugs, on a clock that starts at 06:00 on a Monday.
type site struct {
	t        *testing.T
	now      time.Time
	settings gateway.Settings
	db       *store.Store
	core     *gateway.Core // nil while the gateway is dead
	plugs    []*plug

	filters  []string
	retained map[string]link.Message
	inFlight []delivery
	lose     func(link.Message) bool
	check    func() // after each event
	log      []string
}

type delivery struct {
	at     time.Time
	arrive func()
}

type plug struct {
	*simdevice.Plug
	id, profile, topic string
	connected          bool
	got                []string // since the last look
}

func newSite(t *testing.T) *site {
	s := &site{t: t, now: monday.Add(6 * time.Hour), db: must(store.Open(t.TempDir())), retained: map[string]link.Message{}, check: func() {}}
	s.settings = gateway.Settings{
		ID: "site", Zone: time.UTC, Policy: devices.DefaultPolicy, Backstop: devices.DefaultBackstop, Profiles: profiles, Log: slog.New(slog.DiscardHandler),
	}
	t.Cleanup(func() {
		must(0, s.db.Close())
		if t.Failed() {
			t.Log("\n" + strings.Join(s.log[max(0, len(s.log)-60):], "\n"))
		}
	})
	s.start()
	return s
}

func (s *site) note(format string, args ...any) {
	s.log = append(s.log, s.now.Format("Mon 15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (s *site) clock() clock.Now { return clock.Now{Wall: s.now, Elapsed: s.now.Sub(monday)} }

func (s *site) start() {
	s.note("the gateway starts")
	s.core, s.filters = must(gateway.NewCore(s.settings, must(s.db.Load()), s.clock(), clock.Machine{Synchronised: true})), nil
	s.core.DeviceLinkUp()
	s.settle()
}

func (s *site) kill() {
	s.note("the gateway dies")
	s.core = nil
}

var kinds = map[string]struct {
	topic string
	build func(string) *simdevice.Plug
}{
	"tasmota":   {"%s", simdevice.Tasmota},
	"shelly2":   {"%s", simdevice.Shelly2},
	"openbeken": {"%s/1", simdevice.OpenBeken},
	"native":    {"tapwheel/site/devices/%s", simdevice.Native},
	"shelly1":   {"shellies/%s", simdevice.Shelly1},
}

// plugIn connects a plug, and adds it as a device.
func (s *site) plugIn(id, profile string, quirks simdevice.Quirk) *plug {
	p := &plug{id: id, profile: profile, topic: fmt.Sprintf(kinds[profile].topic, id)}
	p.Plug = kinds[profile].build(p.topic).With(quirks).SetClock(s.now)
	s.plugs = append(s.plugs, p)
	s.connect(p)
	s.wait(2 * latency)
	s.add(p)
	return p
}

func (s *site) add(p *plug) {
	s.request("device", p, `"profile":%q,"topic":%q`, p.profile, strings.TrimPrefix(p.topic, "tapwheel/site/devices/"+p.id))
}

func (s *site) connect(p *plug) {
	p.connected = true
	s.say(p, p.Greet())
}

func (s *site) disconnect(p *plug) {
	s.say(p, []link.Message{p.Will()})
	p.connected = false
}

func (s *site) request(verb api.Verb, p *plug, format string, args ...any) {
	payload := strings.Replace(fmt.Sprintf(`{"device":%q,%s}`, p.id, fmt.Sprintf(format, args...)), ",}", "}", 1)
	s.note("%s %s", verb, payload)
	request, refusal := protocol.Parse(verb, []byte(payload))
	if refusal != nil {
		s.t.Fatal(refusal)
	}
	request.Source = api.SourceCommandLine
	s.core.Submit(request, func(r api.Reply) { refusal = r.Error })
	s.settle()
	if refusal != nil && refusal.Code != api.CodeNotFound { // a random deletion may find no schedule
		s.t.Fatal(refusal)
	}
}

func (s *site) schedule(p *plug, on, off string) {
	s.request("schedule", p, `"windows":[{"days":"daily","on":%q,"off":%q}]`, on, off)
}

func (s *site) status(p *plug) api.DeviceStatus {
	status, _ := s.core.DeviceStatus(devices.ID(p.id))
	return status
}

func matches(filters []string, topic string) bool {
	return slices.ContainsFunc(filters, func(filter string) bool {
		branch, wide := strings.CutSuffix(filter, "#")
		return (wide && strings.HasPrefix(topic, branch)) || must(path.Match(strings.ReplaceAll(filter, "+", "*"), topic))
	})
}

// carry delivers in order. What is retained is never lost.
func (s *site) carry(m link.Message, arrive func()) {
	lost := !m.Retained && s.lose != nil && s.lose(m)
	s.note("%s %s (lost: %t)", m.Topic, m.Payload, lost)
	if !lost {
		s.inFlight = append(s.inFlight, delivery{s.now.Add(latency), arrive})
	}
}

func (s *site) say(p *plug, said []link.Message) {
	for _, m := range said {
		if !p.connected {
			return
		}
		if m.Retained {
			s.retained[m.Topic] = m
		}
		s.forward(m, s.filters, false)
	}
}

func (s *site) forward(m link.Message, filters []string, retained bool) {
	if core := s.core; core != nil && matches(filters, m.Topic) {
		s.carry(m, func() {
			if core == s.core {
				core.Receive(gateway.Message{Topic: m.Topic, Payload: m.Payload, Retained: retained})
			}
		})
	}
}

func (s *site) send(out gateway.Outgoing) {
	if out.Subscribe != nil {
		s.filters = append(s.filters, out.Subscribe...)
		for _, topic := range slices.Sorted(maps.Keys(s.retained)) {
			s.forward(s.retained[topic], out.Subscribe, true)
		}
		return
	}
	m := link.Message{Topic: out.Topic, Payload: out.Payload}
	s.carry(m, func() {
		for _, p := range s.plugs {
			if p.connected && matches(p.Filters(), m.Topic) {
				if text := strings.TrimSpace(m.Topic + " " + string(m.Payload)); !asksForReading(text, p) {
					p.got = append(p.got, text)
				}
				s.say(p, p.Receive(m))
			}
		}
	})
}

// settle does all that the gateway has to do at this instant.
func (s *site) settle() {
	for s.core != nil {
		if s.core.UntilWork() == 0 {
			s.core.Advance()
		} else if out, ok := s.core.NextCommand(); ok {
			s.send(out)
		} else if batch := s.core.BeginCommit(); batch != nil {
			s.commit(batch)
		} else {
			break
		}
		s.check()
	}
}

// commit spares the disk those that change no device, which are most.
func (s *site) commit(batch *store.Batch) {
	if len(batch.Devices)+len(batch.Releases)+len(batch.Profiles) > 0 {
		must(0, s.db.Commit(&store.Batch{Devices: batch.Devices, Releases: batch.Releases, Profiles: batch.Profiles}))
	}
	s.core.EndCommit(nil)
}

func (s *site) wait(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end); {
		step := end.Sub(s.now)
		if s.core != nil {
			step = min(step, s.core.UntilWork())
		}
		if len(s.inFlight) > 0 {
			step = min(step, s.inFlight[0].at.Sub(s.now))
		}
		for _, p := range s.plugs {
			if p.Timer() > 0 {
				step = min(step, p.Timer())
			}
		}
		s.pass(step)
	}
}

func (s *site) pass(step time.Duration) {
	s.now = s.now.Add(step)
	if s.core != nil {
		s.core.SetTime(s.clock())
	}
	for _, p := range s.plugs {
		s.say(p, p.Pass(step))
	}
	for len(s.inFlight) > 0 && !s.inFlight[0].at.After(s.now) {
		next := s.inFlight[0]
		s.inFlight = s.inFlight[1:]
		next.arrive()
		s.check()
	}
	s.settle()
}

// until waits for a time of day, and a little more, as a person would.
func (s *site) until(timeOfDay string) {
	wait := must(time.Parse("15:04:05", timeOfDay)).Sub(must(time.Parse("15:04:05", s.now.Format("15:04:05"))))
	s.wait((wait+24*time.Hour)%(24*time.Hour) - time.Duration(s.now.Nanosecond()) + 300*time.Millisecond)
}

// asksForReading tells the gateway's watch over a heater from its switching.
// OpenBeken's question is its query, which counts only after a command.
func asksForReading(message string, p *plug) bool {
	followsCommand := len(p.got) > 0 && strings.Contains(p.got[len(p.got)-1], "/set ")
	return strings.HasSuffix(message, "/Status 10") || (p.profile == "openbeken" && strings.HasSuffix(message, "/get") && !followsCommand)
}
