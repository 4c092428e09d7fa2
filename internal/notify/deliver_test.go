package notify

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/store"
)

// scene is a backlog and a server in a bubble's time.
type scene struct {
	mu         sync.Mutex
	start      time.Time
	notices    []*store.Notice
	more       chan struct{}
	trouble    error
	status     int
	retryAfter string
	calls      []int // in seconds from the start
}

func inScene(t *testing.T, test func(*testing.T, *scene)) {
	network := client.Transport
	defer func() { client.Transport = network }()
	synctest.Test(t, func(t *testing.T) {
		s := &scene{start: time.Now(), more: make(chan struct{}, 1), status: http.StatusOK}
		client.Transport = s
		test(t, s)
	})
}

func (s *scene) with(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *scene) RoundTrip(*http.Request) (r *http.Response, _ error) {
	s.with(func() {
		s.calls = append(s.calls, int(time.Since(s.start).Seconds()))
		r = &http.Response{StatusCode: s.status, Header: http.Header{"Retry-After": {s.retryAfter}}, Body: http.NoBody}
	})
	return r, nil
}

func (s *scene) Waiting(string) (notices []*store.Notice, _ <-chan struct{}) {
	s.with(func() {
		if len(s.more) > 0 {
			<-s.more
		}
		notices = slices.Clone(s.notices)
	})
	return notices, s.more
}

func (s *scene) Taken(_ string, taken []*store.Notice) {
	s.with(func() {
		s.notices = slices.DeleteFunc(s.notices, func(n *store.Notice) bool { return slices.Contains(taken, n) })
	})
}

func (s *scene) Trouble(_ string, cause error) { s.with(func() { s.trouble = cause }) }

func (s *scene) raise(n int) {
	s.with(func() {
		s.notices = append(s.notices, powerCut(n)...)
		if len(s.more) == 0 {
			s.more <- struct{}{}
		}
	})
}

func (s *scene) until(second int) {
	time.Sleep(time.Until(s.start.Add(time.Duration(second) * time.Second)))
	synctest.Wait()
}

func (s *scene) want(t *testing.T, want string) {
	t.Helper()
	s.with(func() {
		if got := fmt.Sprintf("%v, %d waiting, alert %v", s.calls, len(s.notices), s.trouble != nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func (s *scene) deliver(t *testing.T, format Format) {
	go Destination{URL: "http://127.0.0.1/", Format: format}.Deliver(t.Context(), "site", s)
	synctest.Wait()
}

func TestAlertsRaisedTogetherShareAMessage(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.deliver(t, Ntfy)
		for second := 10; second < 14; second++ {
			s.until(second)
			s.raise(50)
		}
		s.until(100)
		s.want(t, "[15], 0 waiting, alert false")
	})
}

func TestRetriesBackOffRaiseAnAlertAndYieldToANewAlert(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.status = http.StatusBadGateway
		s.deliver(t, Plain)
		s.raise(1)
		s.until(12)
		s.want(t, "[5 7 11], 1 waiting, alert false")
		s.until(190)
		s.want(t, "[5 7 11 19 35 67 127 187], 1 waiting, alert true")
		s.with(func() { s.status, s.calls = http.StatusNoContent, nil })
		s.raise(1)
		s.until(400)
		s.want(t, "[195], 0 waiting, alert false")
	})
}

func TestRetryAfterIsKeptTo(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.status, s.retryAfter = http.StatusTooManyRequests, "30"
		s.deliver(t, Slack)
		s.raise(1)
		s.until(10)
		s.raise(1)
		s.until(40)
		s.want(t, "[5 35], 2 waiting, alert false")
	})
}

func TestAStreamOfAlertsKeepsUnderTwentyMessagesAMinute(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		s.deliver(t, Ntfy)
		for second := range 120 {
			s.until(second)
			s.with(func() { s.status = []int{http.StatusBadGateway, http.StatusOK}[len(s.calls)%2] })
			s.raise(1)
		}
		s.with(func() {
			if len(s.calls) < 24 || len(s.calls) >= 40 {
				t.Errorf("sent at %v", s.calls)
			}
		})
	})
}

func TestHeartbeatOnlyWhileSwitchingWorks(t *testing.T) {
	inScene(t, func(t *testing.T, s *scene) {
		var works atomic.Bool
		go Beat(t.Context(), "http://127.0.0.1/", works.Load, func(err error) { s.Trouble("", err) })
		s.until(9)
		works.Store(true)
		s.until(131)
		works.Store(false)
		s.until(601)
		s.want(t, "[10 70 130], 0 waiting, alert false")
		s.with(func() { s.status, s.calls = http.StatusNotFound, nil })
		works.Store(true)
		s.until(790)
		s.want(t, "[602 662 722 782], 0 waiting, alert true")
	})
}
