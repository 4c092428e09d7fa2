package gateway_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/store"
)

// yielding is a core that sends what is due at every step of its work, each a millisecond long.
type yielding struct {
	*gateway.Core
	now  clock.Now
	jolt time.Duration // by which the clock is set at each step, to and fro, so that every plug is told again
	sent func(topic string, on bool)
}

func newYielding(t testing.TB, start time.Time) *yielding {
	y := &yielding{now: clock.Now{Wall: start}, sent: func(string, bool) {}}
	db := must(store.Open(t.TempDir()))
	defer db.Close()
	settings := testSettings()
	settings.GiveWay = y.step
	y.Core = must(gateway.NewCore(settings, must(db.Load()), y.now, clock.Machine{Synchronised: true}))
	y.DeviceLinkUp()
	return y
}

func (y *yielding) step() {
	y.now.Wall, y.now.Elapsed = y.now.Wall.Add(time.Millisecond+y.jolt), y.now.Elapsed+time.Millisecond
	y.jolt = -y.jolt
	y.SetTime(y.now)
	y.Advance()
	for out, more := y.NextCommand(); more; out, more = y.NextCommand() {
		if payload := string(out.Payload); strings.HasSuffix(out.Topic, "/POWER") && payload != "" {
			y.sent(out.Topic, payload == "ON")
		}
	}
}

// commit puts requests, each a verb and its payload, in one commit.
func (y *yielding) commit(requests ...string) {
	for _, line := range requests {
		verb, payload, _ := strings.Cut(line, " ")
		request, refusal := protocol.Parse(api.Verb(verb), []byte(payload))
		if refusal != nil {
			panic(refusal)
		}
		request.Source = api.SourceCommandLine
		y.Submit(request, func(api.Reply) {})
	}
	y.BeginCommit()
	y.EndCommit(nil)
}

func plugJSON(id, topic, group string) string {
	return fmt.Sprintf(`device {"device":%q,"profile":"tasmota","topic":%q,"group":%q}`, id, topic, group)
}

func TestACommandGoesOnTimeDuringALongRequest(t *testing.T) {
	opening := time.Date(2026, 9, 7, 7, 0, 0, 0, testSettings().Zone)
	const members = 200
	for lead := time.Millisecond; lead < 4*members*time.Millisecond; lead += 97 * time.Millisecond {
		y := newYielding(t, opening.Add(-time.Minute))
		requests := []string{plugJSON("due", "due", "alone"), `schedule {"device":"due","windows":[{"days":"daily","on":"07:00","off":"18:00"}]}`}
		for i := range members {
			requests = append(requests, plugJSON(fmt.Sprint("d", i), fmt.Sprint("p", i), "hall"))
		}
		y.commit(requests...)
		y.now.Elapsed, y.now.Wall = y.now.Elapsed+opening.Sub(y.now.Wall)-lead, opening.Add(-lead)
		y.SetTime(y.now)
		var at time.Time
		y.sent = func(_ string, on bool) {
			if on && at.IsZero() {
				at = y.now.Wall
			}
		}
		y.commit(`override {"group":"hall","state":"off","for":"1h"}`)
		if !at.Equal(opening) {
			t.Errorf("the on that fell due %v into the request went at %v", lead, at)
		}
	}
}

// Each plug is told only what was wanted before a commit, or is wanted after it.
func TestNoCommandFollowsFromHalfACommit(t *testing.T) {
	const plugs = 6
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		y := newYielding(t, time.Date(2026, 9, 7, 12, 0, 0, 0, testSettings().Zone))
		y.jolt = time.Second
		wantedOn := func() map[string]bool {
			on := map[string]bool{}
			for i := range plugs {
				d, _ := y.Device(devices.ID(fmt.Sprint("d", i)))
				if d.Why.Status.Wanted == devices.On {
					on["cmnd/"+d.Topic+"/POWER"] = true
				}
			}
			return on
		}
		for range 50 {
			group := func() string { return fmt.Sprint("g", random.IntN(2)) }
			var requests, items []string
			for i, topic := range random.Perm(plugs) {
				items = append(items, strings.TrimPrefix(plugJSON(fmt.Sprint("d", i), fmt.Sprint("p", topic), group()), "device "))
			}
			for range 1 + random.IntN(4) {
				id := fmt.Sprint("d", random.IntN(plugs))
				choices := []string{
					fmt.Sprintf(`schedule {"group":%q,"windows":[{"days":"daily","on":"%02d:00","off":"18:00"}]}`, group(), 7+7*random.IntN(2)),
					fmt.Sprintf(`device {"device":%q,"group":%q}`, id, group()),
					fmt.Sprintf(`override {"device":%q,"state":"off","for":"1h"}`, id),
					fmt.Sprintf(`override {"device":%q,"state":"auto"}`, id),
					fmt.Sprintf(`delete {"device":%q}`, id),
					`device {"items":[` + strings.Join(items, ",") + `]}`,
				}
				requests = append(requests, choices[random.IntN(len(choices))])
			}
			type command struct {
				topic string
				on    bool
			}
			var sent []command
			before := wantedOn()
			y.sent = func(topic string, on bool) { sent = append(sent, command{topic, on}) }
			y.commit(requests...)
			y.step()
			after := wantedOn()
			for _, c := range sent {
				if c.on != before[c.topic] && c.on != after[c.topic] {
					t.Fatalf("seed %d: %s was told on=%v amid %q", seed, c.topic, c.on, requests)
				}
			}
		}
	}
}
