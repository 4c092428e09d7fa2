// Package gateway decides what every device should be doing and keeps it so.
//
// [Core] is the logic: time and messages go in, commands and writes come out,
// and it neither blocks nor reads a clock. [Gateway] runs a Core against real
// time and a store, and is safe for concurrent use.
package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/store"
)

// Store is where a gateway keeps its state; see [store.Store].
type Store interface {
	Load() (*store.Snapshot, error)
	Commit(*store.Batch) error
	History(store.HistoryQuery) ([]store.Entry, error)
	Usage(store.UsageQuery) ([]store.Usage, error)
}

// Gateway owns a Core. Disk and network work happens outside its lock, so
// neither can delay a command.
type Gateway struct {
	store Store
	clock Clock

	committing sync.Mutex // held from a commit's beginning to its end; taken before mu

	mu      sync.Mutex
	core    *Core
	wakeAt  instant // when the timer loop is due to wake
	stopped bool

	timers, writes, commands, publications signal
}

// signal wakes one goroutine; wake-ups that pile up merge.
type signal chan struct{}

func (s signal) raiseIf(needed bool) {
	if needed {
		select {
		case s <- struct{}{}:
		default:
		}
	}
}

// New loads the store and decides what every device should be doing now.
func New(settings Settings, db Store, clock Clock) (*Gateway, error) {
	snapshot, err := db.Load()
	if err != nil {
		return nil, err
	}
	core, err := NewCore(settings, snapshot, clock.Now(), clock.Machine())
	if err != nil {
		return nil, err
	}
	return &Gateway{
		store: db, clock: clock, core: core,
		timers: make(signal, 1), writes: make(signal, 1), commands: make(signal, 1), publications: make(signal, 1),
	}, nil
}

// Run fires timers and writes changes until ctx ends; stopping switches
// nothing. It calls alive from its own loop at least once a second.
func (g *Gateway) Run(ctx context.Context, alive func()) {
	var writer sync.WaitGroup
	writer.Go(func() { g.runWriter(ctx) })
	defer writer.Wait()

	timer := g.clock.NewTimer(func() { g.timers.raiseIf(true) })
	defer timer.Stop()
	for timer.Reset(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-g.timers:
		}
		g.with(func(c *Core) {
			if !c.ClockTrusted() && g.clock.Synchronised() {
				c.TrustClock()
			}
			c.Advance()
			g.wakeAt = c.nextWake()
			timer.Reset(g.wakeAt - c.uptime)
		})
		alive()
	}
}

func (g *Gateway) runWriter(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-g.writes:
			began := time.Now()
			g.writeOnce()
			g.gather(time.Since(began))
		}
	}
	g.with(func(c *Core) {
		g.stopped, c.trust.recordDue, c.history.due = true, c.trust.trusted, true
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
		var busy bool
		if g.with(func(c *Core) { busy = len(c.writes.waiting) > 0 }); busy {
			time.Sleep(wait)
		}
	}
}

var errStopping = errors.New("the gateway is stopping")

func (g *Gateway) writeOnce() {
	g.committing.Lock()
	defer g.committing.Unlock()
	var batch *store.Batch
	g.with(func(c *Core) { batch = c.BeginCommit() })
	if batch != nil {
		err := g.store.Commit(batch)
		g.with(func(c *Core) { c.EndCommit(err) })
	}
}

// with runs f on the core at the present time, then wakes whoever has work.
func (g *Gateway) with(f func(*Core)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.core
	c.SetTime(g.clock.Now())
	f(c)
	g.commands.raiseIf(c.hasCommands())
	g.timers.raiseIf(c.nextWake() < g.wakeAt)
	g.writes.raiseIf(c.hasWrites())
	g.publications.raiseIf(c.HasPublications())
}

// View lets f read the core. Commands wait meanwhile, so f must be brief.
func (g *Gateway) View(f func(*Core)) { g.with(f) }

// TrustClock accepts the clock as it reads now.
func (g *Gateway) TrustClock() (err error) {
	g.with(func(c *Core) {
		if c.TrustClock(); g.stopped {
			err = errStopping
		}
	})
	return err
}

// Submit queues a request. Its reply arrives once the change is on disk.
// Requests apply in the order in which they were submitted.
func (g *Gateway) Submit(request Request) <-chan Reply {
	reply := make(chan Reply, 1)
	g.with(func(c *Core) {
		if g.stopped {
			reply <- request.Refuse(unavailable(errStopping))
			return
		}
		c.Submit(request, func(r Reply) { reply <- r })
	})
	return reply
}
