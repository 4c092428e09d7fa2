package alerts

import (
	"errors"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

func raised(kind api.AlertKind, subject string) api.Event {
	return api.Event{Event: api.EventRaised, Alert: api.Alert{Kind: kind, Subject: subject}}
}

func backlogOf(destinations Destinations, stored ...*store.Notice) *Backlog {
	b := NewBacklog(stored)
	b.Configure(destinations)
	return b
}

func TestFloodIsBoundedCountedAndCostsNoFault(t *testing.T) {
	b := backlogOf(Destinations{"office": api.AlertKinds})
	b.Post(raised(api.AlertFault, ""), "")
	for range 5 * maxWaiting {
		b.Post(raised(api.AlertOffline, ""), "")
	}
	waiting, _ := b.Waiting("office")
	total := len(waiting)
	for _, n := range waiting {
		total += n.Dropped
	}
	if len(waiting) > maxWaiting || len(b.unsaved) > maxWaiting || waiting[0].Alert.Kind != "fault" || total != 1+5*maxWaiting {
		t.Errorf("%d wait and %d are unsaved, for %d in all; the first is %+v", len(waiting), len(b.unsaved), total, waiting[0])
	}
}

func TestEachDestinationGetsItsKindsAndNotItsOwnAlert(t *testing.T) {
	b := backlogOf(Destinations{"all": api.AlertKinds, "faults": {api.AlertFault}, "other": api.AlertKinds})
	b.Post(raised(api.AlertFault, ""), "")
	b.Post(raised(api.AlertOffline, ""), "")
	b.Post(raised(api.AlertNotify, "other"), "")
	for to, want := range map[string]int{"all": 3, "faults": 1, "other": 2} {
		if got, _ := b.Waiting(to); len(got) != want {
			t.Errorf("%s has %d notices, want %d", to, len(got), want)
		}
	}
}

func TestBacklogOutlivesAFailedCommitAndARestart(t *testing.T) {
	db, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	b := backlogOf(Destinations{"office": api.AlertKinds, "removed": api.AlertKinds})
	commit := func() {
		var batch store.Batch
		b.Fill(&batch)
		if err := db.Commit(&batch); err != nil {
			t.Fatal(err)
		}
		b.Committed(&batch, nil)
	}
	takeOldest := func() {
		waiting, _ := b.Waiting("office")
		b.Taken("office", waiting[:1])
	}
	b.Post(raised(api.AlertLink, "taken after its commit"), "")
	commit()
	takeOldest()
	b.Post(raised(api.AlertLink, "taken during a failed one"), "")
	b.Post(raised(api.AlertLink, "kept"), "")
	var failed store.Batch
	b.Fill(&failed)
	takeOldest()
	b.Committed(&failed, errors.New("full"))
	b.Configure(Destinations{"office": api.AlertKinds})
	commit()

	_, _ = db.Load() // the first is the state at opening
	snapshot, err := db.Load()
	if err != nil || len(snapshot.Notices) != 1 {
		t.Fatalf("the disk has %+v, %v", snapshot, err)
	}
	b = backlogOf(Destinations{"office": api.AlertKinds}, snapshot.Notices...)
	b.Post(raised(api.AlertLink, "new"), "")
	if got, _ := b.Waiting("office"); len(got) != 2 || got[0].Alert.Subject != "kept" || got[1].Number <= got[0].Number {
		t.Errorf("got %+v", got)
	}
}
