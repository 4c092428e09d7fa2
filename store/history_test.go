package store

import (
	"database/sql"
	"slices"
	"testing"
	"time"
)

func TestOnlyChangesPushChangesOutOfTheHistory(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	add := func(n int, e Entry) {
		t.Helper()
		if err := s.Commit(&Batch{History: slices.Repeat([]Entry{e}, n)}); err != nil {
			t.Fatal(err)
		}
	}
	// fill stands for a great many commits, none of which reaches the limit.
	fill := func(n int, source Source) {
		t.Helper()
		err := s.write(func(tx *sql.Tx) error {
			_, err := tx.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
				INSERT INTO history (at, kind, device, grp, state, reason, source, detail) SELECT 1, 'other', 'b', '', 0, '', ?, '' FROM n`, n, source)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	holds := func(want ...EntryKind) {
		t.Helper()
		entries, err := s.History(HistoryQuery{Device: "a", Limit: 10})
		var got []EntryKind
		for _, e := range entries {
			got = append(got, e.Kind)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	}
	at := time.Unix(1, 0)
	add(1, Entry{At: at, Kind: "lock", Device: "a", Source: "console"})
	add(1, Entry{At: at, Kind: "command", Device: "a"})
	fill(MaxHistory-2, "")
	holds("lock", "command")
	add(2, Entry{At: at, Kind: "press", Device: "b"})
	holds("lock")
	fill(MaxHistory+changesCountedEvery-3, "mqtt")
	add(1, Entry{At: at, Kind: "schedule", Device: "b", Source: "mqtt"})
	holds()
}
