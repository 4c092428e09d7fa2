package journal

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

// pending is an entry that awaits a commit. Commands and confirmations come by the
// thousand, so they are held in a third of an entry's room.
type pending struct {
	whole     *store.Entry // nil for those
	at        time.Time
	device    devices.ID
	reason    devices.Reason
	state     devices.State
	confirmed bool
}

func pendingOf(e store.Entry) pending {
	if e.Kind != api.EntryCommand && e.Kind != api.EntryConfirmed {
		return pending{whole: new(e)}
	}
	return pending{at: e.At, device: e.Device, reason: e.Reason, state: e.State, confirmed: e.Kind == api.EntryConfirmed}
}

func (p pending) entry() store.Entry {
	if p.whole != nil {
		return *p.whole
	}
	e := store.Entry{At: p.at, Kind: api.EntryCommand, Device: p.device, State: p.state, Reason: p.reason}
	if p.confirmed {
		e.Kind = api.EntryConfirmed
	}
	return e
}

// entriesOf puts pending entries ahead of later ones.
func entriesOf(list []pending, later []store.Entry) []store.Entry {
	if len(list) == 0 {
		return later
	}
	entries := make([]store.Entry, 0, len(list)+len(later))
	for _, p := range list {
		entries = append(entries, p.entry())
	}
	return append(entries, later...)
}

// bounded makes room when the disk has taken nothing for long. Changes are the last to go.
func bounded(list []pending) []pending {
	if len(list) <= store.MaxHistory {
		return list
	}
	const kept = store.MaxHistory / 10 * 9
	excess := len(list) - kept
	return latest(slices.DeleteFunc(list, func(p pending) bool {
		if p.whole != nil && p.whole.Source != "" {
			return false
		}
		excess--
		return excess >= 0
	}), kept)
}
