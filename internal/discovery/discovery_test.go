package discovery

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

const prefix = "tapwheel/site"

// site is a gateway and a broker, with simulated plugs that answer what a Finder sends.
type site struct {
	*Finder
	t        testing.TB
	now      time.Time
	profiles devices.Profiles
	claimed  map[string]bool
	filters  []string
	plugs    []*simdevice.Plug
	retained []link.Message
	sent     []string
}

func newSite(t testing.TB, dedicated bool) *site {
	profiles, err := devices.LoadProfiles(prefix, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := &site{t: t, now: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC), profiles: profiles, claimed: map[string]bool{}}
	s.Finder = New(s)
	s.Configure(s.profiles, dedicated)
	s.Connected(s.now)
	s.work()
	return s
}

// restart replaces the Finder with one that has only what is saved.
func (s *site) restart() {
	saved, dedicated := s.Presses(), s.dedicated
	s.Finder, s.filters = New(s), nil
	s.Configure(s.profiles, dedicated)
	s.Connected(s.now)
	s.Recall(s.now, saved)
	s.work()
}

func (s *site) Claims(a devices.Address) bool { return s.claimed[s.profiles.For(a).Plug(a.Topic)] }
func (s *site) Listening() ([]string, int)    { return nil, len(s.claimed) }
func (s *site) claim(a devices.Address)       { s.claimed[s.profiles.For(a).Plug(a.Topic)] = true }
func (s *site) say(topic, payload string) {
	s.publish(link.Message{Topic: topic, Payload: []byte(payload)})
}
func (s *site) press(plug *simdevice.Plug)  { s.publish(plug.Press()...) }
func (s *site) publish(all ...link.Message) { s.carry(all); s.work() }

func matches(filter, topic string) bool {
	if start, wide := strings.CutSuffix(filter, "#"); wide {
		return strings.HasPrefix(topic, start)
	}
	return slices.EqualFunc(strings.Split(filter, "/"), strings.Split(topic, "/"), func(f, t string) bool { return f == "+" || f == t })
}

func (s *site) carry(all []link.Message) {
	for _, m := range all {
		wanted := func(filter string) bool { return matches(filter, m.Topic) }
		if m.Retained {
			s.retained = append(slices.DeleteFunc(s.retained, func(old link.Message) bool { return old.Topic == m.Topic }), m)
		}
		if slices.ContainsFunc(s.filters, wanted) {
			s.Hear(s.now, Message{Topic: m.Topic, Payload: m.Payload})
		}
		for _, plug := range s.plugs {
			if slices.ContainsFunc(plug.Filters(), wanted) {
				s.carry(plug.Receive(m))
			}
		}
	}
}

func (s *site) work() {
	for next := s.Next(s.now); len(next.Subscribe)+len(next.Publish) > 0; next = s.Next(s.now) {
		for _, filter := range next.Subscribe {
			s.filters = append(s.filters, filter)
			for _, m := range s.retained {
				if matches(filter, m.Topic) {
					s.Hear(s.now, Message{Topic: m.Topic, Payload: m.Payload, Retained: true})
				}
			}
		}
		for _, m := range next.Publish {
			s.sent = append(s.sent, m.Topic+" "+string(m.Payload))
			s.carry([]link.Message{{Topic: m.Topic, Payload: m.Payload}})
		}
	}
}

func (s *site) pass(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end); s.work() {
		s.now = s.now.Add(time.Second)
	}
}

func (s *site) plugIn(plug *simdevice.Plug) *simdevice.Plug {
	s.plugs = append(s.plugs, plug)
	s.publish(slices.Concat(plug.Greet(), plug.Announce())...)
	s.pass(10 * time.Second)
	return plug
}

// shows compares the table, a line for each plug.
func (s *site) shows(want ...string) {
	s.t.Helper()
	var got []string
	for _, p := range s.List(s.now).Plugs {
		line := fmt.Sprintf("%s %s", p.Profile, p.Topic)
		if p.Channel != nil {
			line += fmt.Sprint("#", *p.Channel)
		}
		if p.Model != nil {
			line += " " + *p.Model
		}
		if !p.Online {
			line += " offline"
		}
		if p.PressedAt != nil {
			line += " pressed"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the table is %q, want %q", got, want)
	}
}

type family struct {
	profile      devices.ProfileName
	topic, model string
	build        func(string) *simdevice.Plug
}

func (f family) address() devices.Address { return devices.Address{Profile: f.profile, Topic: f.topic} }

func (f family) line() string {
	return strings.TrimSpace(fmt.Sprint(f.profile, " ", f.topic, " ", f.model))
}

func eachFamily(t *testing.T, dedicated bool, test func(*testing.T, *site, family, *simdevice.Plug)) {
	for _, f := range []family{
		{"tasmota", "tasmota_A1", "Sonoff S31", simdevice.Tasmota},
		{"shelly1", "shellies/plug-A1", "SHPLG-S", simdevice.Shelly1},
		{"shelly2", "shellyplus-a1", "Plus1PM", simdevice.Shelly2},
		{"shelly2", "floor/shellyplus-a1", "Plus1PM", simdevice.Shelly2},
		{"zigbee2mqtt", "zigbee2mqtt/Staff room", "SONOFF S26R2ZB", simdevice.Zigbee2MQTT},
		{"esphome", "lobby/switch/relay", "esp01_1m", simdevice.ESPHome},
		{"openbeken", "obk8C/1", "", simdevice.OpenBeken},
		{"native", "d1", "", func(id string) *simdevice.Plug { return simdevice.Native(prefix + "/devices/" + id) }},
	} {
		t.Run(f.line(), func(t *testing.T) {
			s := newSite(t, dedicated)
			test(t, s, f, s.plugIn(f.build(f.topic)))
		})
	}
}

func TestAPlugAppearsAndOnlyItsButtonIsAPress(t *testing.T) {
	eachFamily(t, true, func(t *testing.T, s *site, f family, plug *simdevice.Plug) {
		s.Wait(s.now)
		s.publish(plug.Pass(time.Hour)...)
		s.shows(f.line())

		p := s.profiles[f.profile]
		s.say(p.CommandTopic(f.topic), string(p.Payload(&devices.Command{State: devices.On})))
		s.pass(10 * time.Second)
		s.shows(f.line())
		if !plug.On() {
			t.Fatal("a plug that someone else switched on is off")
		}

		s.publish(plug.Will())
		s.shows(f.line() + " offline")
		plug.LosePower()
		s.publish(plug.Greet()...)
		s.pass(10 * time.Second)
		s.shows(f.line())

		s.Wait(s.now)
		s.press(plug)
		s.pass(time.Minute)
		s.shows(f.line() + " pressed")
		if !plug.On() {
			t.Error("a plug that someone else commands was switched off")
		}
		s.claim(f.address())
		s.shows()
	})
}

func TestAPressThatIdentifiesIsUndoneOnADedicatedBroker(t *testing.T) {
	eachFamily(t, true, func(t *testing.T, s *site, f family, plug *simdevice.Plug) {
		s.press(plug)
		s.pass(5 * time.Minute)
		if !plug.On() || s.LeftOn(s.now) != nil {
			t.Fatal("a press that nobody waited for was not left alone")
		}
		s.press(plug)
		for range 2 {
			s.Wait(s.now)
			pressed := s.now
			s.press(plug)
			plug.LoseCommand()
			if f.profile == "zigbee2mqtt" {
				s.pass(time.Minute)
			}
			if s.pass(10 * time.Second); plug.On() {
				t.Fatal("it is still on")
			}
			if got := s.List(s.now).Plugs[0]; !got.PressedAt.Equal(pressed) || got.LeftOn || s.Busy() {
				t.Fatalf("after its off: %+v", got)
			}
		}
	})
}

func TestOnASharedBrokerAPressIsUndoneUnlessThePlugIsSomeoneElses(t *testing.T) {
	eachFamily(t, false, func(t *testing.T, s *site, f family, plug *simdevice.Plug) {
		for _, disowned := range []bool{false, true} {
			s.Wait(s.now)
			s.press(plug)
			if s.pass(50 * time.Second); !plug.On() {
				t.Fatal("it was switched off before anyone could object")
			}
			if disowned {
				s.Settle(s.now, f.address(), false)
			}
			s.pass(3 * time.Minute)
			if cause := s.LeftOn(s.now); plug.On() != disowned || cause != nil {
				t.Fatalf("disowned=%t: on is %t, and the alert is %v", disowned, plug.On(), cause)
			}
		}
	})
}

func TestAPageThatIsLeftOpenSwitchesNoNeighboursPlug(t *testing.T) {
	eachFamily(t, false, func(t *testing.T, s *site, f family, plug *simdevice.Plug) {
		for range 70 {
			s.Wait(s.now)
			s.now = s.now.Add(10 * time.Second)
		}
		s.press(plug)
		s.pass(3 * time.Minute)
		s.restart()
		s.pass(time.Minute)
		if cause := s.LeftOn(s.now); !plug.On() || cause == nil || cause.Error() != f.topic {
			t.Fatalf("on is %t, and the alert is %v", plug.On(), cause)
		}
		s.Settle(s.now, f.address(), true)
		s.pass(time.Minute)
		if cause := s.LeftOn(s.now); plug.On() || cause != nil {
			t.Fatalf("told to switch it off: on is %t, and the alert is %v", plug.On(), cause)
		}
	})
}

func TestEachAdoptionShowsThatSomeoneIsStillThere(t *testing.T) {
	s := newSite(t, false)
	adopted, forgotten := s.plugIn(simdevice.Tasmota("a")), s.plugIn(simdevice.Tasmota("b"))
	for n := range 70 {
		if s.Wait(s.now); n == 30 {
			s.press(adopted)
			s.claim(devices.Address{Profile: "tasmota", Topic: "a"})
		}
		s.now = s.now.Add(10 * time.Second)
	}
	s.press(forgotten)
	if s.pass(2 * time.Minute); forgotten.On() {
		t.Error("it is still on")
	}
}

func TestARestartForgetsNoOff(t *testing.T) {
	for _, dedicated := range []bool{true, false} {
		eachFamily(t, dedicated, func(t *testing.T, s *site, _ family, plug *simdevice.Plug) {
			s.Wait(s.now)
			s.press(plug)
			s.now = s.now.Add(-24 * time.Hour) // as on a box with no real-time clock
			s.restart()
			if s.pass(2 * time.Minute); plug.On() || s.Presses() != nil {
				t.Errorf("on is %t, with %v", plug.On(), s.Presses())
			}
		})
	}
}

func TestAPlugThatIsLeftOnIsNotForgottenWhileItIsAway(t *testing.T) {
	s := newSite(t, true)
	plug := s.plugIn(simdevice.Tasmota("t"))
	s.Wait(s.now)
	s.press(plug)
	s.publish(plug.Will())
	if s.LeftOn(s.now.Add(2*forgetAfter)) == nil {
		t.Error("the alert has gone")
	}
}

func TestNoOffGoesToAPlugThatWasAdoptedMeanwhile(t *testing.T) {
	s := newSite(t, true)
	plug := s.plugIn(simdevice.Tasmota("t"))
	s.Wait(s.now)
	s.press(plug)
	s.claim(devices.Address{Profile: "tasmota", Topic: "t"})
	if s.pass(time.Minute); len(s.sent) > 0 {
		t.Errorf("sent %q", s.sent)
	}
}

func TestWhatIsNoPlugIsNotListed(t *testing.T) {
	s := newSite(t, true)
	for _, m := range [][2]string{
		{"homeassistant/status", "online"}, {"door/online", "true"}, {"shellies/ht-1/online", "true"},
		{"node/binary_sensor/door/state", "ON"}, {"node/light/lamp/state", "ON"}, {"tele/tasmotas/LWT", "Online"},
		{"tele/bulb/LWT", "Online"}, {"tasmota/discovery/A/config", `{"t":"bulb","ft":"%prefix%/%topic%/","rl":[2]}`}, {"stat/bulb/POWER", "ON"},
		{"tasmota/discovery/B/config", `{"t":"a/#","ft":"%prefix%/%topic%/","rl":[1]}`},
		{"tasmota/discovery/C/config", `{"t":"c","ft":"%topic%/%prefix%/","rl":[1]}`},
		{"zigbee2mqtt/bridge/devices", `[{"friendly_name":`}, {"shellies/announce", `null`}, {"esphome/discover/x", ""},
	} {
		s.say(m[0], m[1])
	}
	s.shows()
}

func TestEachRelayOfAUnitIsFoundEvenAfterAnotherIsAdopted(t *testing.T) {
	s := newSite(t, true)
	s.say("tasmota/discovery/A/config", `{"md":"Dual","t":"t","ft":"%prefix%/%topic%/","rl":[1,1,0]}`)
	s.say("tele/t/STATE", `{"Uptime":"1T00:00:00","POWER1":"OFF","POWER2":"OFF"}`)
	s.shows("tasmota t#1 Dual", "tasmota t#2 Dual")
	s.claim(devices.Address{Profile: "tasmota", Topic: "t", Channel: 1})
	s.say("cmnd/t/POWER1", "OFF")
	if !s.Concerns("stat/t/RESULT") || s.Concerns("stat/other/RESULT") {
		t.Error("the unit's shared topic, and no other, should be of concern")
	}
	s.Wait(s.now)
	s.say("stat/t/RESULT", `{"POWER2":"ON"}`)
	s.pass(2 * time.Second)
	s.shows("tasmota t#2 Dual pressed")
	if want := []string{"cmnd/t/POWER2 OFF"}; !slices.Equal(s.sent, want) {
		t.Errorf("sent %q, want %q", s.sent, want)
	}
}

func TestTheTableIsBoundedAndAPressStillGetsIn(t *testing.T) {
	s := newSite(t, false)
	for i := range 3 * MaxPlugs {
		s.Hear(s.now, Message{Topic: fmt.Sprintf("tele/t%d/LWT", i), Payload: []byte("Online"), Retained: true})
	}
	s.Wait(s.now)
	s.Hear(s.now, Message{Topic: "stat/late/POWER", Payload: []byte("ON")})
	if got := s.List(s.now); len(got.Plugs) != MaxPlugs || !got.Full || got.Plugs[0].Topic != "late" || len(s.units) != MaxPlugs {
		t.Errorf("%d plugs in %d units, starting with %+v", len(got.Plugs), len(s.units), got.Plugs[0])
	}
}

func BenchmarkConcerns(b *testing.B) {
	s := newSite(b, false)
	for b.Loop() {
		s.Concerns("stat/tasmota_A1B2C3/RESULT")
	}
}

func BenchmarkHearAStrangerWhenFull(b *testing.B) {
	s := newSite(b, false)
	for i := range MaxPlugs {
		s.Hear(s.now, Message{Topic: fmt.Sprintf("tele/t%d/LWT", i), Payload: []byte("Online")})
	}
	for b.Loop() {
		s.Hear(s.now, Message{Topic: "stat/other/RESULT", Payload: []byte(`{"POWER":"ON"}`)})
	}
}
