package backstop

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

var seeds = flag.Int("seeds", 4, "how many seeded runs to make")

const (
	// slack is for a plug that answers in whole seconds.
	slack = time.Second
	// longestTimer is the least of the plugs' limits.
	longestTimer = 18 * time.Hour
)

// promise is a backstop as a status showed it.
type promise struct {
	by, notBefore time.Time
	// void says that a person has since restarted the timer at the button.
	void bool
}

type run struct {
	*site
	rand     *rand.Rand
	sound    bool // no message is lost, and nothing is away for long
	promises map[*plug]promise
}

func TestSeeded(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed=", seed+1), func(t *testing.T) {
			t.Parallel()
			r := &run{site: newSite(t), rand: rand.New(rand.NewPCG(seed+1, 0)), sound: seed%2 == 0, promises: map[*plug]promise{}}
			r.check = r.ifItDiedNow
			r.plugIn("tasmota", "tasmota", 0)
			r.plugIn("inverted", "tasmota", simdevice.InvertedTimer)
			r.plugIn("shelly", "shelly2", 0)
			r.plugIn("late", "shelly2", simdevice.TimerAtNextOn)
			r.plugIn("beken", "openbeken", 0)
			r.plugIn("native", "native", 0)
			for range 2 {
				r.storm()
				r.calm()
			}
			r.storm()
			r.dieForGood()
		})
	}
}

func (r *run) upTo(limit time.Duration) time.Duration {
	return time.Duration(r.rand.Int64N(int64(limit)))
}

func (r *run) storm() {
	if !r.sound {
		r.lose = func(link.Message) bool { return r.rand.IntN(6) == 0 }
	}
	for range 40 {
		r.wait(r.upTo([]time.Duration{100 * time.Millisecond, time.Minute, 2 * time.Hour}[r.rand.IntN(3)]))
		r.act(r.plugs[r.rand.IntN(len(r.plugs))])
	}
}

func (r *run) act(p *plug) {
	if r.status(p).Device == "" {
		r.add(p)
	}
	outage := time.Minute
	if !r.sound {
		outage = 6 * time.Hour
	}
	switch r.rand.IntN(12) {
	case 0, 1, 2:
		on := r.now.Add(time.Hour - r.upTo(3*time.Hour))
		r.schedule(p, on.Format("15:04"), on.Add(time.Minute+r.upTo(23*time.Hour)).Format("15:04"))
	case 3:
		r.schedule(p, "00:00", "24:00")
	case 4, 5:
		r.request("override", p, `"state":%q,"until":%q`, []string{"on", "off"}[r.rand.IntN(2)], r.now.Add(2*time.Second+r.upTo(4*time.Hour)).Format(time.RFC3339))
	case 6:
		r.request("delete", p, "%s", []string{"", `"only":"schedule"`}[r.rand.IntN(2)])
	case 7, 8:
		r.note("%s is pressed", p.id)
		r.promises[p] = promise{by: r.promises[p].by, void: true}
		r.say(p, p.Press())
	case 9:
		r.kill()
		r.wait(r.upTo(outage))
		r.start()
	default:
		r.disconnect(p)
		if r.rand.IntN(2) == 0 {
			r.note("%s loses power", p.id)
			p.LosePower()
		}
		r.wait(r.upTo(outage))
		r.connect(p)
	}
}

// ifItDiedNow holds each plug's own timer to what its status shows.
func (r *run) ifItDiedNow() {
	if r.core == nil {
		return
	}
	for _, p := range r.plugs {
		status := r.status(p)
		if status.Backstop == nil {
			delete(r.promises, p)
			continue
		}
		shown, known := r.promises[p]
		if !known || !shown.by.Equal(*status.Backstop) {
			shown = promise{by: *status.Backstop, void: shown.void}
			if status.Next != nil && status.Wanted == devices.On {
				shown.notBefore = r.now.Add(min(status.Next.At.Sub(r.now), longestTimer))
			}
			r.promises[p] = shown
		}
		ends := r.now.Add(p.Timer())
		if p.On() && !shown.void && (p.Timer() == 0 || ends.After(shown.by.Add(slack)) || ends.Before(shown.notBefore.Add(-slack))) {
			r.t.Fatalf("%s shows %v for an end at %v, and its timer has %v to run", p.id, shown.by, shown.notBefore, p.Timer())
		}
	}
}

// calm heals every fault. Each plug then has the timer that it should, or none.
func (r *run) calm() {
	r.lose = nil
	r.wait(2 * time.Hour)
	// Some time may fall just after an edge, or hide a press that was lost.
	for _, p := range r.plugs {
		r.disconnect(p)
		r.connect(p)
	}
	r.wait(10 * time.Minute)
	r.wait(time.Duration(90-r.now.Second()) * time.Second)
	for _, p := range r.plugs {
		status := r.status(p)
		switch on := status.Wanted == devices.On; {
		case r.sound && p.Expiries() > 0 && p.profile != "native" && p.id != "inverted": // a native until has no margin
			r.t.Fatalf("%s's timer fired while the gateway could reach it", p.id)
		case on && status.Next != nil && status.Backstop == nil && status.Confirmed:
			r.t.Fatalf("%s has no backstop", p.id)
		case (status.Wanted == devices.None || (on && status.Next == nil)) && p.Timer()+p.StoredTimer() > 0 && p.profile != "native":
			r.t.Fatalf("%s keeps a timer that outlived its plan", p.id)
		}
	}
}

func (r *run) dieForGood() {
	r.wait(r.upTo(time.Second))
	r.kill()
	byEnd := func(a, b *plug) int { return r.promises[a].by.Compare(r.promises[b].by) }
	for _, p := range slices.SortedFunc(maps.Keys(r.promises), byEnd) {
		shown := r.promises[p]
		r.wait(shown.by.Add(slack).Sub(r.now))
		if p.On() && !shown.void {
			r.t.Fatalf("%s is on after its backstop, %v", p.id, shown.by)
		}
	}
}
