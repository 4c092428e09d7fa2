package gateway

import "github.com/tapwheel/tapwheel/store"

const (
	// maxOutbox caps the outbox. Beyond it the oldest are dropped.
	maxOutbox = 20_000
	// itemsPerReceipt bounds what a lost connection makes the gateway repeat.
	itemsPerReceipt = 32
)

// Receipt stands for the events published so far or, negated, for the changes.
type Receipt int64

// outbox holds what must reach the broker even after an outage and a restart.
// Statuses are not in it: only the latest of each matters.
type outbox struct {
	store.Sequence[store.OutboxItem]
	next int64 // the first item not yet sent on this connection
	// withdrawnBelow is past the last item that cleared an advert on this connection.
	withdrawnBelow int64
	// firstClearing is where the items about the last batch's deleted devices start.
	firstClearing int64
}

func (o *outbox) unsent() int64 { return max(o.next, o.First) }

func (o *outbox) post(item store.OutboxItem) {
	o.Push(item)
	o.DropBelow(o.End() - maxOutbox)
}

// postClearings orders the statuses of a batch's deleted devices cleared. The
// orders share its commit, so no crash leaves a status without a device.
func (o *outbox) postClearings(b *store.Batch) {
	for _, id := range sortedKeys(b.Devices) {
		if b.Devices[id] == nil {
			o.post(store.OutboxItem{Deleted: id})
		}
	}
}

func (o *outbox) Fill(b *store.Batch) {
	o.firstClearing = o.End()
	o.postClearings(b)
	b.Outbox = o.Unsaved()
}

func (o *outbox) Committed(b *store.Batch, err error) {
	if err != nil {
		return
	}
	o.Saved(b.Outbox)
	if o.unsent() > o.firstClearing {
		o.postClearings(b) // some went out while their devices still existed
	}
}

// peek needs an item that is unsent.
func (o *outbox) peek() store.OutboxItem {
	o.next = o.unsent()
	return o.Items[o.next-o.First]
}

// take counts that item as sent, and now and then gives a receipt.
func (o *outbox) take() Receipt {
	o.next++
	if o.next == o.End() || o.next%itemsPerReceipt == 0 {
		return Receipt(o.next)
	}
	return 0
}
