// Package gateway decides what every device should be doing and keeps it so.
//
// [Core] is the logic: time and messages go in, commands and writes come out,
// and it neither blocks nor reads a clock. [Gateway] runs a Core against real
// time and a store, and is safe for concurrent use.
package gateway

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Store is where a gateway keeps its state; see [store.Store].
type Store interface {
	Load() (*store.Snapshot, error)
	Commit(*store.Batch) error
	History(store.HistoryQuery, func([]store.Entry) error) error
	Usage(store.UsageQuery) ([]store.Usage, error)
}

// Gateway owns a Core. Disk and network work happens outside its lock, so
// neither can delay a command.
type Gateway struct {
	store Store
	clock clock.Clock

	committing chan struct{} // a lock that can be waited for briefly. It is held from a commit's beginning to its end; taken before turn

	// turn is held by all but the timers and the commands, which can thus go
	// ahead while a long piece of work lets go of mu.
	turn    sync.Mutex
	steps   int          // of the work whose turn it is
	urgent  atomic.Int32 // timers and commands that wait for mu
	mu      sync.Mutex
	core    *Core
	wakeAt  clock.Instant // when the timer loop is due to wake
	stopped bool

	timers, writes, commands, publications signal
}

// signal wakes one goroutine; wake-ups that pile up merge.
type signal chan struct{}

func (s signal) raiseIf(needed bool) {
	if needed {
		wake.Raise(s)
	}
}

// New loads the store and decides what every device should be doing now.
func New(settings Settings, db Store, system clock.Clock) (*Gateway, error) {
	snapshot, err := db.Load()
	if err != nil {
		return nil, err
	}
	g := &Gateway{
		store: db, clock: system, committing: make(chan struct{}, 1),
		timers: make(signal, 1), writes: make(signal, 1), commands: make(signal, 1), publications: make(signal, 1),
	}
	settings.GiveWay = g.giveWay
	g.core, err = NewCore(settings, snapshot, system.Now(), system.Machine())
	return g, err
}

// Run fires timers and writes changes until ctx ends; stopping switches
// nothing. It calls alive from its own loop at least once a second.
func (g *Gateway) Run(ctx context.Context, alive func()) {
	var writer sync.WaitGroup
	writer.Go(func() { g.runWriter(ctx) })
	defer writer.Wait()

	timer := g.clock.NewTimer(func() { g.timers.raiseIf(true) })
	defer timer.Stop()
	for timer.Reset(0); wake.Await(ctx, g.timers); {
		g.urgently(func(c *Core) {
			if !c.clock.Trusted() && g.clock.Synchronised() {
				c.TrustClock()
			}
			c.Advance()
			g.wakeAt = wakeOf(c)
			timer.Reset(g.wakeAt - c.clock.Uptime)
		})
		alive()
	}
}

func (g *Gateway) runWriter(ctx context.Context) {
	for ctx.Err() == nil && wake.Await(ctx, g.writes) {
		began := time.Now()
		g.writeOnce()
		g.gather(time.Since(began))
	}
	g.with(func(c *Core) {
		g.stopped = true
		c.clock.Hurry()
		c.closeTallies()
	})
	g.writeOnce()
	g.with(func(c *Core) { c.refuseWaiting(errStopping) })
}

// gather lets senders that were just answered join the next commit, if others
// are waiting for a slow disk. A broker allows few unanswered requests, and
// they would otherwise split into two groups that take turns.
func (g *Gateway) gather(lastCommit time.Duration) {
	if wait := min(lastCommit/8, 5*time.Millisecond); wait >= time.Millisecond {
		if read(g, func(c *Core) bool { return len(c.writes.waiting) > 0 }) {
			time.Sleep(wait)
		}
	}
}

var errStopping = errors.New("the gateway is stopping")

func (g *Gateway) writeOnce() {
	g.committing <- struct{}{}
	defer func() { <-g.committing }()
	g.commit()
}

func (g *Gateway) commit() {
	if batch := read(g, (*Core).BeginCommit); batch != nil {
		err := g.store.Commit(batch)
		g.with(func(c *Core) { c.EndCommit(err) })
	}
}

// betweenCommits runs work while no commit is under way. It does not wait out a
// stuck disk, and then tells work so.
func (g *Gateway) betweenCommits(work func(idle bool)) {
	if read(g, func(c *Core) bool { return c.writes.stuck }) {
		work(false)
		return
	}
	select {
	case g.committing <- struct{}{}:
		defer func() { <-g.committing }()
		work(true)
	case <-time.After(stuckAfter / 2): // a commit that replaces a damaged file waits for a read
		work(false)
	}
}

// with runs f on the core at the present time, then wakes whoever has work.
func (g *Gateway) with(f func(*Core)) {
	g.turn.Lock()
	defer g.turn.Unlock()
	g.mu.Lock()
	g.steps = 0
	g.runAndUnlock(f)
}

// urgently is with for timers and commands, which long work gives way to.
func (g *Gateway) urgently(f func(*Core)) {
	g.urgent.Add(1)
	g.mu.Lock()
	g.urgent.Add(-1)
	g.runAndUnlock(f)
}

// briefSteps of work, about a millisecond, go by without giving way.
const briefSteps = 64

func (g *Gateway) giveWay() {
	if g.steps++; g.steps%briefSteps != 0 {
		return
	}
	g.mu.Unlock()
	// Yielding also lets the timers wake on a box with one core.
	for runtime.Gosched(); g.urgent.Load() > 0; {
		runtime.Gosched()
	}
	g.mu.Lock()
}

func (g *Gateway) runAndUnlock(f func(*Core)) {
	defer g.mu.Unlock()
	c := g.core
	c.SetTime(g.clock.Now())
	f(c)
	g.commands.raiseIf(c.hasCommands())
	g.timers.raiseIf(wakeOf(c) < g.wakeAt)
	g.writes.raiseIf(c.hasWrites())
	g.publications.raiseIf(c.HasPublications())
}

// read is with, for a value. Commands wait meanwhile, so f must be brief.
func read[T any](g *Gateway, f func(*Core) T) (value T) {
	g.with(func(c *Core) { value = f(c) })
	return value
}

// TrustClock accepts the clock as it reads now.
func (g *Gateway) TrustClock() (err error) {
	g.with(func(c *Core) {
		c.TrustClock()
		if g.stopped {
			err = errStopping
		}
	})
	return err
}

// Submit queues a request. Its reply arrives once the change is on disk.
// Requests apply in the order in which they were submitted.
func (g *Gateway) Submit(request api.Request) <-chan api.Reply {
	reply := make(chan api.Reply, 1)
	g.with(func(c *Core) {
		if g.stopped {
			reply <- request.Refuse(unavailable(errStopping))
			return
		}
		c.Submit(request, func(r api.Reply) { reply <- r })
	})
	return reply
}

// Trouble raises an alert about something outside the core, or with a nil cause
// clears it. Alerts outlive restarts, so whoever raises one reports at each start.
func (g *Gateway) Trouble(kind api.AlertKind, subject string, cause error) {
	g.with(func(c *Core) { c.alerts.Set(alerts.ID{Kind: kind, Subject: subject}, words.Of(cause)) })
}

// Reconfigure takes the profiles, circuits, policy and calendars of new
// settings. On an error it takes nothing.
func (g *Gateway) Reconfigure(next Settings) error {
	g.committing <- struct{}{}
	defer func() { <-g.committing }()
	return read(g, func(c *Core) error { return c.Reconfigure(next) })
}

func wakeOf(c *Core) clock.Instant { return min(c.nextWork(), c.clock.Uptime+heartbeat) }
