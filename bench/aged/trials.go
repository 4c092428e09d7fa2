package aged

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
	"github.com/tapwheel/tapwheel/bench/wire"
	"github.com/tapwheel/tapwheel/internal/link"
)

// sendReports has every plug report so many times, each time with a slightly different power, and checks that the last were taken.
func (r *run) sendReports(rounds int) (cpuSeconds float64, err error) {
	const atOnce, pause = 100, 10 * time.Millisecond
	before := r.CPUSeconds()
	var said []link.Message
	for n := range rounds * r.size {
		if said = append(said, report(n%r.size, float64(watts+1+n/r.size), 0)); len(said) == atOnce {
			err, said = cmp.Or(err, r.plugs.say(said...)), nil
			time.Sleep(pause)
		}
	}
	if err := cmp.Or(err, r.plugs.say(said...)); err != nil {
		return 0, err
	}
	time.Sleep(20 * pause)
	cpuSeconds = r.CPUSeconds() - before
	var answer bytes.Buffer
	var statuses []struct {
		Device string
		Power  int `json:"power_w"`
	}
	err = cmp.Or(r.call(http.MethodGet, "/api/v1/devices", "", &answer), json.Unmarshal(answer.Bytes(), &statuses))
	for _, status := range statuses {
		if status.Power != watts+rounds {
			return 0, fmt.Errorf("%s shows %d W, not the %d W that it last reported", status.Device, status.Power, watts+rounds)
		}
	}
	return cpuSeconds, err
}

func (s *site) reports() ([]result.Row, error) {
	const rounds = 20
	r, err := s.start(false)
	if err != nil {
		return nil, err
	}
	defer r.close()
	cpuSeconds, err := r.sendReports(rounds)
	if err != nil {
		return nil, err
	}
	return []result.Row{s.atMost("processor time for a plug's report", cpuSeconds*1e6/float64(rounds*s.size), "µs", 15)}, nil
}

// memory is taken with a cloud link, once reports have filled the heap.
func (s *site) memory() ([]result.Row, error) {
	r, err := s.start(true)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if _, err := r.sendReports(50); err != nil {
		return nil, err
	}
	now, _ := r.MiB()
	return []result.Row{s.atMost("RSS", now, "MiB", 35)}, nil
}

// republish times a lock's status, while the cloud link's rate holds back those of a sync.
func (s *site) republish() ([]result.Row, error) {
	r, err := s.start(true)
	if err != nil {
		return nil, err
	}
	defer r.close()
	var others, locks atomic.Int64
	_, err = r.listen("statuses", prefix+"/devices/+/status", func(_ *wire.Client, m wire.Message) {
		if bytes.Contains(m.Payload, []byte(`"reason":"lock"`)) {
			locks.Add(1)
		} else {
			others.Add(1)
		}
	})
	if err := cmp.Or(err, r.post("/api/v1/sync", "{}")); err != nil {
		return nil, err
	}
	var delays []float64
	for n := range s.runs {
		time.Sleep(time.Second)
		before, began := locks.Load(), time.Now()
		if err := r.post("/api/v1/lock", fmt.Sprintf(`{"device":%q,"locked":true}`, id(s.size-1-n))); err != nil {
			return nil, err
		}
		if err := await("a lock's status", func() bool { return locks.Load() > before }); err != nil {
			return nil, err
		}
		delays = append(delays, time.Since(began).Seconds())
	}
	if others.Load() == 0 {
		return nil, errors.New("nothing was republished")
	}
	return []result.Row{s.atMost("a lock's status, behind a republish", slices.Max(delays), "s", 1)}, nil
}
