package mornings

import (
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/simtank"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const (
	day           = 24 * time.Hour
	opens, closes = 7 * time.Hour, 18 * time.Hour
	perCircuit    = 6
	learningDays  = 14
	holidays      = `[{"from":"2027-10-01","to":"2027-10-07","as":"off"},{"from":"2028-01-17","to":"2028-02-13","as":"off"},
		{"from":"2028-04-04","to":"2028-04-04","as":"off"},{"from":"2028-05-01","to":"2028-05-05","as":"off"},{"from":"2028-07-10","to":"2028-08-20","as":"off"}]`
)

var (
	firstDay = time.Date(2027, 9, 6, 0, 0, 0, 0, time.UTC) // a Monday
	breaks   = []time.Duration{7*time.Hour + 40*time.Minute, 9*time.Hour + 40*time.Minute, 12 * time.Hour, 15 * time.Hour, 17*time.Hour + 20*time.Minute}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// setup is one run. The seed alone decides the tanks, the weather and the people.
type setup struct {
	seed           uint64
	circuits, days int
	limited        bool
	// leads has each circuit's fixed early start; nil for ready.
	leads []time.Duration
}

type heater struct {
	id      string
	kind    kind
	circuit *circuit
	rated   float64
	tank    *simtank.Tank
	meter   *simtank.Meter // nil if it has none
	warmup  time.Duration  // given to the gateway, for one with no meter

	passed, next time.Duration   // when its tank was last brought up to date, and its next event
	cups         []time.Duration // still to be drawn today
	drawing      float64
	onAt, hotAt  time.Duration // hotAt is when its thermostat first opened today; 0 until then
	told         float64       // its last reading, or -1 if none has come since its relay moved
	seenResting  bool
}

type circuit struct {
	limit    float64
	heaters  []*heater
	mornings []morning

	overSince, wellOverSince time.Duration // 0 unless it is
}

// morning is one heater's, after the days of learning.
type morning struct {
	ready    bool
	standing time.Duration
}

type school struct {
	setup
	t        testing.TB
	random   *rand.Rand
	core     *gateway.Core
	now      time.Duration
	all      []*circuit
	heaters  []*heater
	commands map[string]*heater // by command topic

	switchings, heaterDays, overSwitchOns, commits, commitsForLearning int
	// seenOverload is by more than meterError, on a circuit whose plugs all have meters.
	overload, seenOverload longest
}

func run(t testing.TB, with setup) *school {
	s := &school{setup: with, t: t, random: rand.New(rand.NewPCG(with.seed, 15)), commands: map[string]*heater{}}
	settings := gateway.Settings{
		ID: "school", Zone: time.UTC, Policy: devices.DefaultPolicy, Profiles: must(devices.LoadProfiles("tapwheel/school", nil)), Log: slog.New(slog.DiscardHandler),
		Staggers: map[devices.CircuitName]time.Duration{}, MaxWatts: map[devices.CircuitName]int{},
	}
	for i := range with.circuits {
		k, name := s.addCircuit(), devices.CircuitName(fmt.Sprint("c", i))
		if settings.Staggers[name] = devices.DefaultStagger; with.limited {
			settings.MaxWatts[name] = int(k.limit)
		}
	}
	db := must(store.Open(t.TempDir()))
	defer db.Close()
	s.core = must(gateway.NewCore(settings, must(db.Load()), s.clock(), clock.Machine{BootID: "boot", HasRTC: true, Synchronised: true}))
	s.core.DeviceLinkUp()
	s.enrol(settings.Profiles)
	var daysOff schedule.Calendar
	must(0, daysOff.UnmarshalJSON([]byte(`{"days":`+holidays+`}`)))
	for n := range with.days {
		date := schedule.DateOf(firstDay, time.UTC) + schedule.Date(n)
		_, holiday := daysOff.On(date)
		s.liveDay(n, !holiday && schedule.Weekdays.Has(date.Weekday()))
	}
	return s
}

// addCircuit has room for half of its heaters' power, and a tenth more for the mains' swings.
func (s *school) addCircuit() *circuit {
	k := &circuit{}
	for range perCircuit {
		spec := simtank.Spec{Litres: 15 + 35*s.random.Float64(), Watts: float64(2000 + 1000*s.random.IntN(2)), Standby: 2, Loss: 1.5 + 1.5*s.random.Float64(), Setpoint: 95, Hysteresis: 5}
		h := &heater{id: fmt.Sprint("h", len(s.heaters)), circuit: k, rated: spec.Watts, tank: simtank.New(spec, simtank.Season(firstDay)), kind: kinds[s.random.IntN(len(kinds))]}
		if len(s.heaters)%20 == 11 {
			winter := simtank.Season(time.Date(2028, 1, 20, 0, 0, 0, 0, time.UTC))
			h.kind, h.warmup = unmetered, (spec.WarmUp(winter) * 11 / 10).Round(time.Minute)
		} else {
			h.meter = simtank.NewMeter(*h.kind.habit, rand.New(rand.NewPCG(s.seed, uint64(len(s.heaters)))))
		}
		k.limit, k.heaters, s.heaters = k.limit+spec.Watts*0.55, append(k.heaters, h), append(s.heaters, h)
	}
	s.all = append(s.all, k)
	return k
}

// enrol gives the watts of half of the heaters, and leaves the rest to be learnt.
func (s *school) enrol(profiles devices.Profiles) {
	s.request(api.VerbCalendar, `{"name":"school","days":%s}`, holidays)
	for i, h := range s.heaters {
		s.commands[profiles[h.kind.profile].CommandTopic(h.topic())] = h
		s.request(api.VerbDevice, `{"device":%q,"profile":%q,"topic":%q,"group":"c%d","circuit":"c%[4]d","watts":%v,"warmup":%q}`,
			h.id, h.kind.profile, h.topic(), i/perCircuit, h.rated*float64(i%2), strings.TrimPrefix(h.warmup.String(), "0s"))
		s.say(h, h.kind.online, 0)
		s.say(h, h.kind.state, 0)
	}
	for i := range s.all {
		on := opens
		if s.leads != nil {
			on -= s.leads[i]
		}
		s.request(api.VerbSchedule, `{"group":"c%d","calendars":["school"],"ready":%v,"windows":[{"days":"mon-fri","on":%q,"off":"18:00"}]}`,
			i, s.leads == nil, schedule.TimeOfDay(on.Seconds()))
	}
}

func (s *school) request(verb api.Verb, format string, args ...any) {
	request, refusal := protocol.Parse(verb, fmt.Appendf(nil, format, args...))
	if refusal != nil {
		s.t.Fatal(refusal)
	}
	s.core.Submit(request, func(r api.Reply) {
		if !r.OK {
			s.t.Error(r.Error)
		}
	})
	s.settle()
}

func (s *school) clock() clock.Now { return clock.Now{Wall: firstDay.Add(s.now), Elapsed: s.now} }

// liveDay has weather and mains of its own. On a school day people draw water at each break.
func (s *school) liveDay(n int, open bool) {
	start, weather := time.Duration(n)*day, simtank.Season(firstDay.AddDate(0, 0, n))
	weather.Ambient += 2 * s.random.NormFloat64()
	mains := 1 + 0.02*s.random.NormFloat64()
	for _, h := range s.heaters {
		s.catchUp(h)
		h.tank.Weather, h.tank.Watts, h.hotAt, h.cups = weather, h.rated*mains, 0, nil
		for _, at := range breaks {
			for cups := s.random.IntN(8); open && cups > 0; cups-- {
				h.cups = append(h.cups, start+at+time.Duration(s.random.IntN(900))*time.Second)
			}
		}
		slices.Sort(h.cups)
		s.catchUp(h)
	}
	s.runUntil(start + opens)
	for _, h := range s.heaters {
		if s.catchUp(h); open && n >= learningDays {
			m := morning{ready: h.hotAt > 0 && h.tank.Hot()}
			if h.hotAt > 0 {
				m.standing = s.now - h.hotAt
			}
			h.circuit.mornings = append(h.circuit.mornings, m)
		}
		if open {
			s.heaterDays++
		}
	}
	s.runUntil(start + day)
	for _, h := range s.heaters {
		if h.tank.On {
			s.t.Fatalf("%s is on at midnight of day %d", h.id, n)
		}
	}
}

func (s *school) runUntil(end time.Duration) {
	for work := s.now; s.now < end; {
		s.now = min(end, work)
		for _, h := range s.heaters {
			s.now = min(s.now, h.next)
		}
		heard := false
		for _, h := range s.heaters {
			if h.next <= s.now {
				heard = s.step(h) || heard
			}
		}
		if heard || s.now >= work {
			s.settle()
			work = s.now + s.core.UntilWork()
		}
	}
}

// step leaves out a reading that only repeats the last, which is most of them.
func (s *school) step(h *heater) (spoke bool) {
	s.catchUp(h)
	for ; len(h.cups) > 0 && h.cups[0] <= s.now; h.cups = h.cups[1:] {
		h.tank.Draw(0.5)
	}
	if h.meter != nil {
		watts, due := h.meter.Report(s.now)
		if spoke = due && (h.told < 0 || math.Abs(watts-h.told) > 200 || s.now-h.onAt < 10*time.Minute); spoke {
			s.say(h, h.kind.power, watts)
		}
	}
	s.catchUp(h)
	return spoke
}

// catchUp brings a tank to the present, and finds its next event.
func (s *school) catchUp(h *heater) {
	h.tank.Pass(s.now - h.passed)
	h.passed, h.next = s.now, s.now+max(time.Millisecond, h.tank.Next())
	if h.hotAt == 0 && h.tank.On && !h.tank.Heating() {
		h.hotAt = s.now
	}
	if power := h.tank.Power(); power != h.drawing {
		if h.drawing = power; h.meter != nil {
			h.meter.Load(s.now, power)
		}
		s.weigh(h.circuit)
	}
	if h.meter != nil {
		h.next = min(h.next, max(s.now, h.meter.Next()))
	}
	if len(h.cups) > 0 {
		h.next = min(h.next, h.cups[0])
	}
}

// weigh follows the real load, whatever the gateway can know of it.
func (s *school) weigh(k *circuit) {
	load := 0.0
	for _, h := range k.heaters {
		load += h.drawing
	}
	s.overload.follow(s.now, &k.overSince, load > k.limit)
	if !slices.ContainsFunc(k.heaters, func(h *heater) bool { return h.meter == nil }) {
		s.seenOverload.follow(s.now, &k.wellOverSince, load > k.limit*(1+meterError))
	}
}

// meterError is the share by which a circuit may be over its limit without its readings showing it.
const meterError = 0.03

type longest time.Duration

func (l *longest) follow(now time.Duration, since *time.Duration, holds bool) {
	if holds && *since == 0 {
		*since = now
	} else if !holds && *since > 0 {
		*l, *since = max(*l, longest(now-*since)), 0
	}
}

func (l longest) String() string { return time.Duration(l).Round(time.Second).String() }

func (s *school) say(h *heater, message [2]string, watts float64) {
	if strings.Contains(message[1], "{w}") {
		h.told = watts
		h.seenResting = h.seenResting || (watts < 50 && s.now-h.onAt >= 5*time.Second)
	}
	topic, payload := h.fill(message, watts)
	s.core.SetTime(s.clock())
	s.core.Receive(gateway.Message{Topic: topic, Payload: payload})
}

// settle does all that the core has to do at this instant. What it would write is only counted.
func (s *school) settle() {
	for s.core.SetTime(s.clock()); ; {
		if s.core.UntilWork() == 0 {
			s.core.Advance()
		} else if out, ok := s.core.NextCommand(); ok {
			s.deliver(out.Message)
		} else if batch := s.core.BeginCommit(); batch != nil {
			rest := *batch
			if rest.Warmups = nil; rest.Empty() && !batch.Empty() {
				s.commitsForLearning++
			}
			s.commits++
			s.core.EndCommit(nil)
		} else {
			return
		}
	}
}

var heaterID = regexp.MustCompile(`\bh\d+\b`)

// deliver takes any message but a command for a question.
func (s *school) deliver(m gateway.Message) {
	var index int
	if _, err := fmt.Sscanf(heaterID.FindString(m.Topic), "h%d", &index); err != nil {
		return
	}
	h, word := s.heaters[index], strings.ToLower(strings.Trim(strings.TrimPrefix(string(m.Payload), `{"state":`), `"}`))
	s.catchUp(h)
	isCommand := s.commands[m.Topic] == h
	if on := word == "on"; isCommand && (on || word == "off") && on != h.tank.On {
		if on && s.limited && s.known(h.circuit)+h.rated*leastShare > h.circuit.limit {
			s.overSwitchOns++
		}
		s.switchings++
		h.tank.On, h.onAt, h.told, h.seenResting = on, s.now, -1, false
		s.catchUp(h)
	}
	var watts float64
	if h.meter != nil {
		watts = h.meter.Ask(s.now)
	}
	if isCommand || h.kind.powerWithState || h.kind.profile == "shelly1" {
		s.say(h, h.kind.state, watts)
	}
	if !isCommand && h.meter != nil && !h.kind.powerWithState && (h.kind.profile == "shelly1" || strings.Contains(m.Topic, "Status")) {
		s.say(h, h.kind.power, watts)
	}
	s.catchUp(h)
}

// leastShare of its rating is the least that a heater's readings show, on a day of low mains.
const leastShare = 0.93

// known is the load that anyone who had listened to a circuit's plugs would have to assume.
func (s *school) known(k *circuit) (watts float64) {
	for _, h := range k.heaters {
		switch {
		case !h.tank.On, h.meter == nil && s.now-h.onAt >= h.warmup:
		case h.seenResting || h.told > 50:
			watts += h.told * leastShare
		default:
			watts += h.rated * leastShare
		}
	}
	return watts
}
