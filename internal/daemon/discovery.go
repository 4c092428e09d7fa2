package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/refusals"
	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/store"
)

// The subjects of the alerts about plugs that belong to no device.
const (
	loginRefused = "login"
	plugLeftOn   = "unadopted"
)

// pressesFile, in the state folder, has the plugs that a press has left on.
const pressesFile = "unadopted.json"

const (
	// A connection that ends within hangUpTakes of an errand may have been ended for it.
	hangUpTakes = 2 * time.Second
	firstRest   = time.Minute
	longestRest = 24 * time.Hour
)

// scout joins discovery to the device link.
type scout struct {
	*daemon
	finder *discovery.Finder

	// Some brokers refuse by hanging up, which stops switching. Discovery then rests, each time for longer.
	hangUps   int
	rest      time.Duration
	restUntil time.Time
}

// receive gives a message to the gateway, and then to discovery if no device took it.
func (s *scout) receive(m gateway.Message) {
	switch taken := s.gateway.Receive(m); {
	case taken && !s.finder.Concerns(m.Topic):
	case m.Topic == refusals.MosquittoLog:
		s.links.refusals.ReadMosquitto(time.Now(), m.Payload)
	default:
		s.finder.Hear(time.Now(), m)
	}
}

func (s *scout) configure() {
	cfg := s.current.Load()
	s.finder.Configure(cfg.Profiles, cfg.Local.Dedicated)
}

// connected comes before the gateway subscribes, so that no retained message is missed.
func (s *scout) connected() {
	s.configure()
	s.finder.Connected(time.Now())
}

// serve runs discovery's errands until the connection ends.
func (s *scout) serve(ctx context.Context, session *link.Session) (err error) {
	if err := wake.Sleep(ctx, time.Until(s.restUntil), nil); err != nil {
		return err
	}
	var lastErrand time.Time
	defer func() { s.ended(time.Since(lastErrand) < hangUpTakes) }()
	errands := s.finder.Next(time.Now())
	if s.links.embedded == nil {
		errands.Subscribe = append(errands.Subscribe, refusals.MosquittoLog)
	}
	for ; ; errands = s.finder.Next(time.Now()) {
		if len(errands.Subscribe)+len(errands.Publish) > 0 {
			lastErrand = time.Now()
		}
		if err := s.run(ctx, session, errands); err != nil {
			return err
		}
		pause := time.Minute
		if s.finder.Busy() {
			pause = time.Second
		}
		if err := wake.Sleep(ctx, pause, s.finder.Wake()); err != nil {
			return err
		}
		s.configure()
	}
}

func (s *scout) run(ctx context.Context, session *link.Session, errands discovery.Errands) error {
	refused, err := session.TrySubscribe(ctx, reportQoS, errands.Subscribe...)
	if len(refused) > 0 {
		s.Log.Info("some plugs cannot be found, since the broker refused subscriptions", "first", refused[0], "count", len(refused))
	}
	for _, m := range errands.Publish {
		if err == nil || errors.Is(err, link.ErrInvalid) {
			err = session.Publish(ctx, link.Message{Topic: m.Topic, Payload: m.Payload})
		}
	}
	if errors.Is(err, link.ErrInvalid) {
		return nil
	}
	return err
}

func (s *scout) ended(suspect bool) {
	if s.hangUps++; !suspect {
		s.hangUps, s.rest = 0, 0
	}
	if s.hangUps >= hangUpsToRefuse {
		s.rest = min(max(firstRest, 2*s.rest), longestRest)
		s.restUntil = time.Now().Add(s.rest)
		s.Log.Warn("the broker may be hanging up on the search for plugs, which rests", "for", s.rest)
	}
}

// watch keeps the two alerts true, and the file of presses, until ctx ends.
func (s *scout) watch(ctx context.Context) {
	path := filepath.Join(s.current.Load().StateDir, pressesFile)
	saved, err := readPresses(path)
	if err != nil {
		s.Log.Warn("plugs that were pressed on and not added are forgotten, and may still be on", "error", err)
	}
	s.configure()
	s.finder.Recall(time.Now(), saved)
	for failing := false; ; {
		s.trouble(loginRefused, s.links.refusals.Cause(time.Now()))
		s.trouble(plugLeftOn, s.finder.LeftOn(time.Now()))
		if presses := s.finder.Presses(); !slices.Equal(presses, saved) {
			content, _ := json.Marshal(presses) // it holds only texts, numbers and times
			err := store.WriteState(path, content, 0o600)
			if err == nil {
				saved = presses
			} else if !failing {
				s.Log.Warn("a restart would forget the plugs that were pressed on and not added", "error", err)
			}
			failing = err != nil
		}
		if ctx.Err() != nil {
			return
		}
		_ = wake.Sleep(ctx, retryAfter, s.finder.Pressed())
	}
}

func readPresses(path string) (presses []discovery.Press, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil {
		err = json.Unmarshal(content, &presses)
	}
	return presses, err
}
