package gateway_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
)

// TestTranscripts plays testdata/*.txt. "== name" starts a case on a new site,
// with the gateway started on Monday 2026-09-07 at 06:00 in Shanghai. A line is
// one of the steps below, optionally after "at TIME". Lines that start with →
// are everything that must come out, in order: commands, refusals, and answers.
func TestTranscripts(t *testing.T) {
	for _, file := range must(filepath.Glob("testdata/*.txt")) {
		for _, text := range strings.Split("\n"+string(must(os.ReadFile(file))), "\n== ")[1:] {
			name, script, _ := strings.Cut(text, "\n")
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txt")+"/"+name, func(t *testing.T) {
				t.Parallel()
				play(newSite(t), script)
			})
		}
	}
}

func play(s *site, script string) {
	if diff := cmp.Diff(transcribe(s, script)); diff != "" {
		s.t.Errorf("transcript differs (-want +got):\n%s", diff)
	}
}

// transcribe gives a script's lines, and the same with what really came out.
func transcribe(s *site, script string) (want, got []string) {
	s.now.Wall = time.Date(2026, 9, 7, 6, 0, 0, 0, s.settings.Zone)
	s.start()
	s.settle()
	for line := range strings.Lines(script) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		want = append(want, strings.Join(words, " "))
		if words[0] == "→" {
			continue
		}
		got = append(got, strings.Join(words, " "))
		if words[0] == "at" {
			s.runUntil(s.parseTime(words[1], words[2]))
			words = words[3:]
		}
		if len(words) > 0 {
			step, known := steps[words[0]]
			if !known {
				s.t.Fatalf("unknown step %q", line)
			}
			step(s, words[1:])
			s.settle()
		}
		for _, event := range s.log {
			got = append(got, "→ "+event)
		}
		s.log = nil
	}
	return want, got
}

// parseTime reads a date and a time, or a weekday and a time: the next such.
func (s *site) parseTime(day, clock string) time.Time {
	zone := s.settings.Zone
	clock, fraction, _ := strings.Cut(clock, ".")
	at := func(date schedule.Date) time.Time {
		return date.At(must(schedule.ParseTime(clock)), zone).Add(must(time.ParseDuration("0." + fraction + "0s")))
	}
	if date, err := schedule.ParseDate(day); err == nil {
		return at(date)
	}
	date := schedule.DateOf(s.now.Wall, zone)
	for date.Weekday() != must(schedule.ParseWeekday(day)) || at(date).Before(s.now.Wall) {
		date++
	}
	return at(date)
}

var steps = map[string]func(s *site, args []string){
	"start": func(s *site, _ []string) { s.start() },
	"kill":  func(s *site, _ []string) { s.kill() },
	// zone NAME, while the gateway is down
	"zone": func(s *site, a []string) { s.settings.Zone = must(schedule.LoadZone(a[0])) },
	// set-clock DATE TIME
	"set-clock": func(s *site, a []string) { s.now.Wall = s.parseTime(a[0], a[1]) },
	// reboot rtc|no-rtc [synchronised], while the gateway is down
	"reboot": func(s *site, a []string) {
		s.machine = clock.Machine{BootID: s.machine.BootID + "+", HasRTC: a[0] == "rtc", Synchronised: len(a) > 1}
	},
	"trust-clock": func(s *site, _ []string) { s.core.TrustClock() },
	// suspend DURATION
	"suspend": func(s *site, a []string) {
		d := must(time.ParseDuration(a[0]))
		s.now = clock.Now{Wall: s.now.Wall.Add(d), Elapsed: s.now.Elapsed + d, Asleep: s.now.Asleep + d}
	},
	// cloud up|down: the requests' broker
	"cloud": func(s *site, a []string) {
		if a[0] == "up" {
			s.core.RequestLinkUp()
		} else {
			s.core.RequestLinkDown(errors.New("no route to host"))
		}
	},
	// events: those published since the last such step
	"events": func(s *site, _ []string) { s.log, s.events = append(s.log, s.events...), nil },
	// alerts: those that stand
	"alerts": func(s *site, _ []string) {
		for _, alert := range s.gateway.Status().Alerts {
			s.note("%s", nameOf(alert))
		}
	},
	// wake: a timer rings, due or not
	"wake": func(s *site, _ []string) { s.core.Advance() },
	// schedule DEVICE [DAYS ON-OFF]... ["key":value]...
	"schedule": func(s *site, a []string) { s.request(api.VerbSchedule, scheduleJSON("device", a)) },
	// request VERB JSON; its reply is shown if it is a refusal
	"request": func(s *site, a []string) { s.request(api.Verb(a[0]), strings.Join(a[1:], " ")) },
	// kill-after-write VERB JSON: the request reaches the disk, and no further
	"kill-after-write": func(s *site, a []string) {
		s.request(api.Verb(a[0]), strings.Join(a[1:], " "))
		must(0, s.db.Commit(s.core.BeginCommit()))
		s.kill()
	},
	// ask VERB JSON; its reply is shown
	"ask": func(s *site, a []string) {
		s.submit(api.Verb(a[0]), strings.Join(a[1:], " "), func(r api.Reply) {
			if r.Outcome != nil {
				r.Status, r.Warnings = nil, nil
			}
			s.note("%s", must(json.Marshal(r)))
		})
	},
	// says DEVICE state|online PAYLOAD [retained]
	"says": func(s *site, a []string) { s.say(a[0], a[1], a[2], len(a) > 3) },
	// hear TOPIC PAYLOAD [retained]
	"hear": func(s *site, a []string) {
		s.core.Receive(gateway.Message{Topic: a[0], Payload: []byte(a[1]), Retained: len(a) > 2})
	},
	// deaf DEVICE N: it misses its next N commands
	"deaf": func(s *site, a []string) { s.deaf[a[0]] = must(strconv.Atoi(a[1])) },
	// disk full|ok
	"disk": func(s *site, a []string) { s.diskErr = map[string]error{"full": errDiskFull}[a[0]] },
	// broker up|down: the devices' broker
	"broker": func(s *site, a []string) {
		if a[0] == "up" {
			s.core.DeviceLinkUp()
		} else {
			s.core.DeviceLinkDown(errors.New("connection refused"))
		}
	},
	// status DEVICE KEY...: from its retained status
	"status": func(s *site, a []string) { s.showRetained("devices/"+a[0]+"/status", a[1:]) },
	// timers: how many devices have one on the wheel
	"timers": func(s *site, _ []string) { s.note("%d", s.core.Timers()) },
}

func scheduleJSON(target string, args []string) string {
	var windows, keys []string
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		if strings.HasPrefix(rest[0], `"`) {
			keys = append(keys, ","+rest[0])
			continue
		}
		on, off, _ := strings.Cut(rest[1], "-")
		windows = append(windows, fmt.Sprintf(`{"days":%q,"on":%q,"off":%q}`, rest[0], on, off))
		rest = rest[1:]
	}
	return fmt.Sprintf(`{%q:%q,"windows":[%s]%s}`, target, args[0], strings.Join(windows, ","), strings.Join(keys, ""))
}

func (s *site) submit(verb api.Verb, payload string, answer func(api.Reply)) {
	request, err := protocol.Parse(verb, []byte(s.withETag(payload)))
	if err != nil {
		answer(request.Refuse(err))
		return
	}
	request.Source = api.SourceCommandLine
	s.core.Submit(request, answer)
}

func (s *site) request(verb api.Verb, payload string) { s.submit(verb, payload, s.noteRefusal) }

func (s *site) noteRefusal(r api.Reply) {
	if r.Held {
		s.note("refused: %s, held", r.Error.Code)
	} else if !r.OK {
		s.note("%s", strings.TrimSpace(fmt.Sprintf("refused: %s %s", r.Error.Code, r.Error.Field)))
	}
}

func (s *site) showRetained(topic string, keys []string) {
	if s.retained[topic] == "" {
		s.note("nothing")
		return
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(s.retained[topic]), &fields); err != nil {
		s.t.Fatal(err)
	}
	var shown []string
	for _, key := range keys {
		shown = append(shown, key+"="+strings.ReplaceAll(string(fields[key]), `"`, ""))
	}
	s.note("%s", strings.Join(shown, " "))
}
