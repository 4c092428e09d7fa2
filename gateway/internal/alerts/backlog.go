package alerts

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/store"
)

// maxWaiting bounds the notices that wait for one destination.
const maxWaiting = 1000

// Destinations gives the kinds of alert that each destination takes, by its name.
type Destinations map[string][]api.AlertKind

// Backlog holds each destination's notices until it has taken them.
type Backlog struct {
	queues map[string]*queue
	next   int64
	// unsaved has nil for a notice that the disk must lose.
	unsaved map[store.NoticeKey]*store.Notice
	onDisk  map[store.NoticeKey]bool // or on its way there
}

type queue struct {
	kinds   []api.AlertKind
	notices []*store.Notice // oldest first
	grew    chan struct{}
}

func keyOf(n *store.Notice) store.NoticeKey { return store.NoticeKey(strconv.FormatInt(n.Number, 10)) }

// NewBacklog starts from the stored notices. Configure must follow.
func NewBacklog(stored []*store.Notice) *Backlog {
	b := &Backlog{queues: map[string]*queue{}, unsaved: map[store.NoticeKey]*store.Notice{}, onDisk: map[store.NoticeKey]bool{}}
	slices.SortFunc(stored, func(a, b *store.Notice) int { return cmp.Compare(a.Number, b.Number) })
	for _, n := range stored {
		q := b.queueOf(n.To)
		q.notices, b.onDisk[keyOf(n)], b.next = append(q.notices, n), true, n.Number+1
	}
	return b
}

func (b *Backlog) queueOf(to string) *queue {
	if b.queues[to] == nil {
		b.queues[to] = &queue{grew: make(chan struct{}, 1)}
	}
	return b.queues[to]
}

// Configure sets the destinations, and drops what none of them takes any more.
func (b *Backlog) Configure(destinations Destinations) {
	for to, q := range b.queues {
		b.remove(q, func(n *store.Notice) bool { return !slices.Contains(destinations[to], api.AlertKind(n.Alert.Kind)) })
		if destinations[to] == nil {
			delete(b.queues, to)
		}
	}
	for to, kinds := range destinations {
		b.queueOf(to).kinds = kinds
	}
}

// Has says that a destination is configured.
func (b *Backlog) Has(to string) bool { return b.queues[to] != nil }

// Post queues an event for each destination that takes it, but not for the one that it is about.
func (b *Backlog) Post(e api.Event, deviceName string) {
	for _, to := range slices.Sorted(maps.Keys(b.queues)) {
		q := b.queues[to]
		if !slices.Contains(q.kinds, e.Kind) || (e.Kind == api.AlertNotify && e.Subject == to) {
			continue
		}
		n := &store.Notice{
			Number: b.next, To: to, Cleared: e.Event == api.EventCleared, At: e.At, Name: deviceName,
			Alert: store.Alert{Kind: string(e.Kind), Device: e.Device, Subject: e.Subject, Since: e.Since, Detail: e.Detail},
		}
		if len(q.notices) >= maxWaiting {
			n.Dropped = b.shed(q)
		}
		b.next++
		q.notices, b.unsaved[keyOf(n)] = append(q.notices, n), n
		wake.Raise(q.grew)
	}
}

// shed drops the older half of the commonest kind, so that a flood of one kind costs none of another.
func (b *Backlog) shed(q *queue) (dropped int) {
	counts, commonest := map[string]int{}, ""
	for _, n := range q.notices {
		counts[n.Alert.Kind]++
		if counts[n.Alert.Kind] > counts[commonest] {
			commonest = n.Alert.Kind
		}
	}
	left := counts[commonest] / 2
	b.remove(q, func(n *store.Notice) bool {
		if left == 0 || n.Alert.Kind != commonest {
			return false
		}
		left, dropped = left-1, dropped+1+n.Dropped
		return true
	})
	return dropped
}

func (b *Backlog) remove(q *queue, gone func(*store.Notice) bool) {
	q.notices = slices.DeleteFunc(q.notices, func(n *store.Notice) bool {
		if !gone(n) {
			return false
		}
		if key := keyOf(n); b.onDisk[key] {
			b.unsaved[key] = nil
			delete(b.onDisk, key)
		} else {
			delete(b.unsaved, key)
		}
		return true
	})
}

// Waiting gives a destination's notices, oldest first, and a channel that tells of any later one.
// Notices never change.
func (b *Backlog) Waiting(to string) ([]*store.Notice, <-chan struct{}) {
	q := b.queues[to]
	if q == nil {
		return nil, nil
	}
	select {
	case <-q.grew:
	default:
	}
	return slices.Clone(q.notices), q.grew
}

// Taken drops notices that Waiting gave.
func (b *Backlog) Taken(to string, notices []*store.Notice) {
	taken := map[*store.Notice]bool{}
	for _, n := range notices {
		taken[n] = true
	}
	if q := b.queues[to]; q != nil {
		b.remove(q, func(n *store.Notice) bool { return taken[n] })
	}
}

// Dirty is false: a notice shares its alert's commit, and its removal waits for any later one.
func (b *Backlog) Dirty() bool { return false }

// Fill adds what the disk lacks to a batch.
func (b *Backlog) Fill(batch *store.Batch) {
	if len(b.unsaved) == 0 {
		return
	}
	batch.Notices, b.unsaved = b.unsaved, map[store.NoticeKey]*store.Notice{}
	for key, n := range batch.Notices {
		if n != nil {
			b.onDisk[key] = true
		}
	}
}

// Committed hears the result.
func (b *Backlog) Committed(batch *store.Batch, err error) {
	if err == nil {
		return
	}
	for key, n := range batch.Notices {
		if _, removed := b.unsaved[key]; removed {
			delete(b.unsaved, key) // it never reached the disk
			continue
		}
		b.unsaved[key] = n
		delete(b.onDisk, key)
	}
}
