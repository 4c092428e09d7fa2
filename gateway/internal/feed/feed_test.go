package feed

import (
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

func TestTheNewestAreKeptAndTheRestLeaveAGap(t *testing.T) {
	f := New(store.Rows[store.Change]{First: 10}, time.Time{})
	for range maxChanges + 5 {
		f.Stage(api.Cause{}, api.Stored{Target: api.Target{Device: "a"}})
	}
	var b store.Batch
	f.Fill(&b)
	if f.Due() || len(b.Changes.Add.Items) != maxChanges || b.Changes.Add.First != 15 || b.Changes.DropBelow != 15 {
		t.Fatalf("due %v before the commit, which adds %d from %d", f.Due(), len(b.Changes.Add.Items), b.Changes.Add.First)
	}
	f.Committed(&b, nil)
	if first, _ := f.Take(); string(first[:10]) != `{"seq":15,` || f.Seq() != 14+maxChanges {
		t.Errorf("got %s first, and %d last", first, f.Seq())
	}
	f.Delivered(f.Seq() + 1)
	b = store.Batch{}
	if f.Fill(&b); !b.Empty() || f.bytes != 0 {
		t.Errorf("delivery called for a write, or left %d bytes", f.bytes)
	}
}
