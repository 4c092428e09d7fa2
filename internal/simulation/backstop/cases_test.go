package backstop

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

// withEach runs a case for a plug of each profile that is on by a schedule of 07:00 to 18:00, at 08:00.
func withEach(t *testing.T, profiles string, quirks simdevice.Quirk, play func(s *site, p *plug)) {
	for profile := range strings.FieldsSeq(profiles) {
		t.Run(profile, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			p := s.plugIn("p", profile, quirks)
			s.schedule(p, "07:00", "18:00")
			s.until("08:00:00")
			play(s, p)
		})
	}
}

const withTimers = "tasmota shelly2 openbeken"

// shows compares a plug's relay, its reason, and its backstop or the lack of one.
func (s *site) shows(p *plug, want string) {
	s.t.Helper()
	s.wait(time.Second)
	status := s.status(p)
	got := devices.StateOf(p.On()).String() + " " + string(status.Reason)
	if status.Backstop != nil {
		got += " " + status.Backstop.Format("15:04:05")
	}
	if status.Unprotected != nil {
		got += " " + string(*status.Unprotected)
	}
	if got != want {
		s.t.Fatalf("got %q, want %q", got, want)
	}
}

func (s *site) goesOffAt(p *plug, timeOfDay string) {
	s.t.Helper()
	s.until(must(time.Parse(time.TimeOnly, timeOfDay)).Add(-2 * time.Second).Format(time.TimeOnly))
	was := p.On()
	s.wait(2 * time.Second)
	if !was || p.On() {
		s.t.Fatalf("on just before %s: %t, and then: %t", timeOfDay, was, p.On())
	}
}

func (s *site) hasNoTimer(p *plug) {
	s.t.Helper()
	s.wait(time.Second)
	if p.Timer()+p.StoredTimer() > 0 {
		s.t.Fatalf("its timer has %v to run, and %v stored", p.Timer(), p.StoredTimer())
	}
}

func (s *site) gets(p *plug, want ...string) {
	s.t.Helper()
	s.wait(time.Second)
	if !slices.Equal(p.got, want) {
		s.t.Fatalf("got %q, want %q", p.got, want)
	}
	p.got = nil
}

func aboutTimers(m link.Message) bool {
	return strings.Contains(m.Topic, "PulseTime") || strings.Contains(m.Topic, "backlog") || strings.Contains(string(m.Payload), `"auto_off"`)
}

func TestADeadBoxLeavesTheWaterHotUntilEvening(t *testing.T) {
	withEach(t, withTimers, 0, func(s *site, p *plug) {
		s.shows(p, "on schedule 18:05:00")
		s.kill()
		s.goesOffAt(p, "18:05:00")
	})
	withEach(t, "native", 0, func(s *site, p *plug) {
		s.shows(p, "on schedule 18:00:00")
		s.kill()
		s.goesOffAt(p, "18:00:00")
	})
}

func TestTheTimerFollowsTheEndAndSwitchesNothing(t *testing.T) {
	withEach(t, "tasmota", 0, func(s *site, p *plug) {
		p.got = nil
		s.schedule(p, "07:00", "09:00")
		s.gets(p, "cmnd/p/PulseTime1 3999")
	})
	withEach(t, withTimers, 0, func(s *site, p *plug) {
		s.schedule(p, "07:00", "20:00")
		s.shows(p, "on schedule 20:05:00")
		s.until("21:00:00")
		s.shows(p, "off schedule")
		s.say(p, p.Press())
		s.shows(p, "on button 23:05:01")
		s.schedule(p, "00:00", "24:00")
		s.shows(p, "on button no_end")
		s.hasNoTimer(p)
	})
}

func TestARestartOfTheGatewayDoesNotProlongTheTimer(t *testing.T) {
	withEach(t, withTimers, 0, func(s *site, p *plug) {
		s.kill()
		s.until("17:00:00")
		s.start()
		s.shows(p, "on schedule 18:05:00")
		s.kill()
		s.goesOffAt(p, "18:05:00")
	})
}

func TestAnOnLongerThanTheLongestTimer(t *testing.T) {
	withEach(t, "tasmota", 0, func(s *site, p *plug) {
		s.request("schedule", p, `"windows":[{"days":"mon-wed","on":"00:00","off":"24:00"}]`)
		s.shows(p, "on schedule 02:00:01")
		s.wait(60 * time.Hour)
		s.shows(p, "on schedule 00:05:01")
		if p.Expiries() > 0 {
			s.t.Error("the timer fired")
		}
	})
}

func TestAnExpiryIsNoPress(t *testing.T) {
	withEach(t, withTimers, 0, func(s *site, p *plug) {
		s.lose = aboutTimers
		s.schedule(p, "07:00", "20:00")
		s.until("18:06:00")
		s.shows(p, "on schedule unconfirmed")
		if p.Expiries() != 1 {
			s.t.Errorf("the timer fired %d times", p.Expiries())
		}
		s.until("19:00:00")
		s.say(p, p.Press())
		s.shows(p, "off button")
	})
}

func TestYesterdaysStoredTimerIsNoPress(t *testing.T) {
	withEach(t, "tasmota shelly2", 0, func(s *site, p *plug) {
		s.schedule(p, "07:00", "08:10")
		s.until("12:00:00")
		s.lose = aboutTimers
		s.until("07:20:00")
		s.shows(p, "on schedule unconfirmed")
		if p.Expiries() == 0 {
			s.t.Error("the stored timer never fired")
		}
	})
}

func TestATimerIsClearedAfterTheOff(t *testing.T) {
	for name, leave := range map[string]func(*site, *plug){
		"deleted":    func(s *site, p *plug) { s.request("delete", p, "") },
		"left alone": func(s *site, p *plug) { s.request("delete", p, `"only":"schedule"`) },
		"deleted while off, and away until after a restart": func(s *site, p *plug) {
			s.until("19:00:00")
			s.disconnect(p)
			s.request("delete", p, "")
			s.kill()
			s.start()
			s.wait(time.Hour)
			if alerts := s.core.Site(1).Alerts; len(alerts) > 0 && alerts[0].Device != "" {
				s.t.Errorf("a plug that is off raised %v", alerts[0].Kind)
			}
			s.connect(p)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withEach(t, withTimers, 0, func(s *site, p *plug) {
				s.check = func() {
					if p.On() && p.Timer() == 0 {
						s.t.Fatal("it is on with no timer")
					}
				}
				leave(s, p)
				s.hasNoTimer(p)
				s.wait(time.Hour)
				p.got = nil
				s.kill()
				s.start()
				s.wait(time.Hour)
				if at := slices.IndexFunc(p.got, func(m string) bool { return aboutTimers(link.Message{Topic: m, Payload: []byte(m)}) }); p.On() || at >= 0 {
					s.t.Errorf("on: %t, and then sent %q", p.On(), p.got)
				}
			})
		})
	}
}

func TestDisablingClearsTheTimersThatWereSet(t *testing.T) {
	withEach(t, withTimers, 0, func(s *site, p *plug) {
		s.kill()
		s.settings.Backstop.Enabled = false
		s.start()
		s.shows(p, "on schedule disabled")
		s.hasNoTimer(p)
		other := s.plugIn("q", p.profile, 0)
		s.schedule(other, "07:00", "18:00")
		s.wait(time.Hour)
		if len(other.got) != 2 || !other.On() {
			s.t.Errorf("a new plug got more than its on and a query: %q", other.got)
		}
	})
}

func TestAFirstTimerAfterAnUpgradeIsRemembered(t *testing.T) {
	s := newSite(t)
	restart := func(enabled bool) {
		s.kill()
		s.settings.Backstop.Enabled = enabled
		s.start()
	}
	restart(false)
	p := s.plugIn("p", "tasmota", 0)
	s.schedule(p, "05:00", "18:00")
	restart(true)
	s.wait(time.Hour)
	s.shows(p, "on schedule 18:05:00")
	restart(false)
	s.hasNoTimer(p)
}

func TestAPlugWithoutATimerIsStillSwitched(t *testing.T) {
	withEach(t, withTimers+" native", simdevice.NoTimer, func(s *site, p *plug) {
		s.shows(p, "on schedule unconfirmed")
		p.got = nil
		s.goesOffAt(p, "18:00:01")
		if len(p.got) > 25 {
			s.t.Errorf("it was sent %d messages in ten hours", len(p.got))
		}
	})
	withEach(t, "shelly1", 0, func(s *site, p *plug) { s.shows(p, "on schedule no_timer") })
}

func TestATimerThatWouldSwitchOnIsNotSet(t *testing.T) {
	s := newSite(t)
	s.lose = func(m link.Message) bool { return strings.HasSuffix(m.Topic, "PowerOnState") && len(m.Payload) > 0 }
	p := s.plugIn("p", "tasmota", simdevice.InvertedTimer)
	s.schedule(p, "05:00", "18:00")
	s.wait(time.Hour)
	s.shows(p, "on schedule unconfirmed")
	s.hasNoTimer(p)
	s.lose = nil
	s.wait(time.Hour)
	s.shows(p, "on schedule 18:05:00")
}

func TestAShellyThatTakesItsTimerOnlyAtAnOn(t *testing.T) {
	withEach(t, "shelly2", simdevice.TimerAtNextOn, func(s *site, p *plug) {
		s.schedule(p, "07:00", "12:00")
		s.wait(time.Minute)
		s.shows(p, "on schedule 12:05:00")
		s.kill()
		s.goesOffAt(p, "12:05:00")
	})
}

func TestAShellyWithNoClock(t *testing.T) {
	withEach(t, "shelly2", 0, func(s *site, p *plug) {
		p.SetClock(time.Time{})
		s.schedule(p, "07:00", "12:00")
		s.wait(time.Hour)
		p.got = nil
		s.say(p, p.Receive(link.Message{Topic: "p/command/switch:0", Payload: []byte("status_update")}))
		s.shows(p, "on schedule 12:05:00")
		s.gets(p)
	})
}

func TestSettingsAreSetOnlyIfTheyDiffer(t *testing.T) {
	s := newSite(t)
	p := s.plugIn("p", "tasmota", 0)
	s.gets(p, "cmnd/p/PowerDelta1", "cmnd/p/PowerOnState", "cmnd/p/SetOption63", "cmnd/p/SetOption0",
		"cmnd/p/PowerDelta1 150", "cmnd/p/PowerOnState 0", "cmnd/p/SetOption63 1", "cmnd/p/SetOption0 0")
	s.disconnect(p)
	s.connect(p)
	s.wait(time.Hour)
	s.gets(p)
	s.disconnect(p)
	p.LosePower()
	s.connect(p)
	s.gets(p, "cmnd/p/PowerDelta1", "cmnd/p/PowerOnState", "cmnd/p/SetOption63", "cmnd/p/SetOption0")

	shelly := s.plugIn("q", "shelly2", 0)
	s.wait(time.Hour)
	if len(shelly.got) != 3 || !shelly.StartsOff() {
		t.Errorf("want a read, a write and a read: %q", shelly.got)
	}
}

func TestAReconnectIsNoRestart(t *testing.T) {
	withEach(t, "tasmota shelly2 shelly1", 0, func(s *site, p *plug) {
		flaps := func(losePower bool) bool {
			for range 5 {
				s.disconnect(p)
				if losePower {
					p.LosePower()
				}
				s.connect(p)
				s.wait(10 * time.Second)
			}
			return s.core.Site(0).AlertCounts["flapping"] > 0
		}
		if flaps(false) {
			s.t.Error("five reconnects count as flapping")
		}
		s.wait(time.Hour)
		if !flaps(true) {
			s.t.Error("five restarts do not count as flapping")
		}
	})
	withEach(t, "tasmota shelly2", 0, func(s *site, p *plug) {
		s.disconnect(p)
		s.connect(p)
		s.wait(time.Second)
		s.say(p, p.Press())
		s.shows(p, "off button")
	})
}

func TestASagIsNoFaultAndNoPress(t *testing.T) {
	withEach(t, "shelly2", 0, func(s *site, p *plug) {
		s.say(p, p.SetFault(simdevice.Sag))
		s.wait(time.Minute)
		s.say(p, p.SetFault(simdevice.NoFault))
		s.wait(5 * time.Minute)
		s.shows(p, "on schedule 18:05:00")
	})
}
