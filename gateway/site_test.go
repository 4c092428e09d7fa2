package gateway_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const prefix = "tapwheel/site"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var builtInProfiles = must(devices.LoadProfiles(prefix, nil))

func testSettings() gateway.Settings {
	return gateway.Settings{
		ID:       "site",
		HasCloud: true,
		Zone:     must(schedule.LoadZone("Asia/Shanghai")),
		Policy:   devices.DefaultPolicy,
		Profiles: builtInProfiles,
		Log:      slog.New(slog.DiscardHandler),
	}
}

// site is a real core on a real database, with a hand-turned clock and native
// devices that answer at once. It writes down all that it sees.
type site struct {
	changes [][]byte // as published

	t        testing.TB
	dir      string
	settings gateway.Settings
	now      clock.Now
	machine  clock.Machine

	db      *store.Store
	gateway *gateway.Gateway
	core    *gateway.Core // its own; nil while it is down

	diskErr  error
	diskIdle bool
	deaf     map[string]int // commands that each device will still miss
	retained map[string]string
	events   []string // published, and not yet shown
	log      []string
	commands map[string]int // unless nil, commands are counted here and not noted
	backup   string
	seen     api.ETag
}

func newSite(t testing.TB) *site {
	s := &site{t: t, dir: t.TempDir(), settings: testSettings(), deaf: map[string]int{}, retained: map[string]string{}}
	s.machine = clock.Machine{BootID: "boot", HasRTC: true}
	t.Cleanup(s.kill)
	return s
}

func (s *site) start() {
	s.db = must(store.Open(s.dir))
	s.gateway = must(gateway.New(s.settings, siteDisk{s.db, s}, siteClock{site: s}))
	s.core = s.gateway.Core()
	s.core.DeviceLinkUp()
	s.core.RequestLinkUp()
}

type siteClock struct {
	clock.Clock // only a gateway that runs by itself asks for the rest
	site        *site
}

func (c siteClock) Now() clock.Now         { return c.site.now }
func (c siteClock) Machine() clock.Machine { return c.site.machine }

type siteDisk struct {
	*store.Store
	site *site
}

func (d siteDisk) Commit(batch *store.Batch) error {
	if d.site.diskErr == nil {
		must(0, d.Store.Commit(batch))
	}
	return d.site.diskErr
}

// kill stops the gateway with no chance to write anything.
func (s *site) kill() {
	if s.core != nil {
		s.core = nil
		if err := s.db.Close(); err != nil {
			s.t.Error(err)
		}
	}
}

func (s *site) note(format string, args ...any) { s.log = append(s.log, fmt.Sprintf(format, args...)) }

func (s *site) clockText(t time.Time) string {
	text := t.In(s.settings.Zone).Format("Mon 15:04:05.999")
	if strings.Count(text, ":") == 2 {
		text = strings.TrimSuffix(text, ":00")
	}
	return text
}

// runUntil lets time pass, waking the core only when it asks to be woken.
// A wait of months writes to the disk only on its last day, which keeps it quick.
func (s *site) runUntil(end time.Time) {
	start := s.now.Wall
	for s.now.Wall.Before(end) {
		step := end.Sub(s.now.Wall)
		if s.core != nil {
			step = min(step, s.core.UntilWork())
		}
		s.now.Wall, s.now.Elapsed = s.now.Wall.Add(step), s.now.Elapsed+step
		s.diskIdle = end.Sub(s.now.Wall) > 24*time.Hour && end.Sub(start) > 30*24*time.Hour
		s.settle()
	}
}

// settle does all that the core has to do at the present instant.
func (s *site) settle() {
	if s.core == nil {
		return
	}
	s.core.SetTime(s.now)
	for s.work() || (!s.diskIdle && s.commit()) || s.publish() {
		continue
	}
}

func (s *site) work() bool {
	if s.core.UntilWork() == 0 {
		s.core.Advance()
		return true
	}
	out, ok := s.core.NextCommand()
	if ok && out.Subscribe == nil {
		s.deliver(out.Message)
	}
	if !ok && s.core.HasCommands() {
		s.t.Fatal("NextCommand gave nothing, though a command is due")
	}
	return ok
}

func (s *site) commit() bool {
	batch := s.core.BeginCommit()
	if batch == nil {
		return false
	}
	s.core.EndCommit(siteDisk{s.db, s}.Commit(batch))
	return true
}

func (s *site) publish() bool {
	m, ok := s.core.NextPublication()
	if ok && m.Retained {
		s.retained[strings.TrimPrefix(m.Topic, prefix+"/")] = string(m.Payload)
	} else if ok && strings.HasSuffix(m.Topic, "/changes") {
		s.changes = append(s.changes, m.Payload)
	} else if ok {
		var e api.Event
		if err := json.Unmarshal(m.Payload, &e); err != nil || e.Message == "" || e.Remedy == "" {
			s.t.Fatalf("bad event %s: %v", m.Payload, err)
		}
		s.events = append(s.events, fmt.Sprintf("%s %s %s", s.clockText(e.At), e.Event, nameOf(e.Alert)))
	}
	s.core.Delivered(m.Receipt)
	return ok || s.core.HasPublications()
}

func (s *site) deliver(m gateway.Message) {
	if !strings.HasPrefix(m.Topic, prefix) { // a plug, which the transcript answers for
		s.note("%s", strings.TrimSpace(s.clockText(s.now.Wall)+" "+m.Topic+" "+strings.ToLower(string(m.Payload))))
		return
	}
	id := strings.Split(m.Topic, "/")[3]
	var command devices.Command
	if err := json.Unmarshal(m.Payload, &command); err != nil || m.Retained || !command.At.Equal(s.now.Wall.Truncate(time.Second)) {
		s.t.Fatalf("bad command %s (retained: %v): %v", m.Payload, m.Retained, err)
	}
	line := fmt.Sprintf("%s %s %s", s.clockText(s.now.Wall), id, command.State)
	if command.Reason != devices.ReasonSchedule {
		line += fmt.Sprintf(" (%s)", command.Reason)
	}
	if !command.Until.IsZero() {
		line += " until " + s.clockText(command.Until)
	}
	if kind, _, _ := strings.Cut(id, "-"); s.commands != nil {
		s.commands[fmt.Sprint(command.At.Format("01-02 15:04 "), kind, " ", command.State)]++
	} else {
		s.note("%s", line)
	}
	if s.deaf[id] > 0 {
		s.deaf[id]--
		return
	}
	s.say(id, "state", command.State.String(), false)
}

func (s *site) say(id, topic, payload string, retained bool) {
	s.core.Receive(gateway.Message{Topic: prefix + "/devices/" + id + "/" + topic, Payload: []byte(payload), Retained: retained})
}

var errDiskFull = errors.New("database or disk is full")

func nameOf(a api.Alert) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%s %s %s", a.Kind, a.Device, a.Subject)), " ")
}
