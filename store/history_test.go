package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/words"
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
		err := s.write(func(w *writer) error {
			_, err := w.tx.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
				INSERT INTO history (at, kind, device, grp, state, reason, source, detail) SELECT 1, 'other', 'b', '', 0, '', ?, '' FROM n`, n, source)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	holds := func(want ...EntryKind) {
		t.Helper()
		entries, err := entriesOf(s, HistoryQuery{Device: "a", Limit: 10})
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

func TestADevicesHistoryFollowsItsGroups(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	from := func(group devices.GroupName) *devices.GroupName { return &group }
	entries := []Entry{
		{Group: "east", Detail: words.Verbatim("before it joined")},
		{Device: "a", FormerGroup: from(""), Detail: words.Verbatim("1")},
		{Group: "east", Detail: words.Verbatim("2")},
		{Group: "west", Detail: words.Verbatim("before it moved")},
		{Device: "b", FormerGroup: from("west"), Detail: words.Verbatim("another's move")},
		{Group: "east", Skipped: []devices.ID{"b"}, Detail: words.Verbatim("3")},
		{Device: "a", FormerGroup: from("east"), Detail: words.Verbatim("4")},
		{Group: "east", Detail: words.Verbatim("after it moved")},
		{Group: "west", Skipped: []devices.ID{"b", "a"}, Detail: words.Verbatim("skipped")},
		{Group: "west", Detail: words.Verbatim("5")},
		{Detail: words.Verbatim("6")},
	}
	for i := range entries {
		entries[i].At = time.Unix(100, 0)
	}
	check(t, s.Commit(&Batch{History: entries}))
	live := func(pin func()) LiveHistory {
		pin()
		check(t, s.Commit(&Batch{History: []Entry{{At: time.Unix(100, 0), Detail: words.Verbatim("7")}}}))
		return LiveHistory{Group: "west", Unsaved: []Entry{{Detail: words.Verbatim("7")}}}
	}
	for _, c := range []struct {
		limit int
		want  string
	}{{20, "1234567"}, {6, "345677"}} {
		found, err := entriesOf(s, HistoryQuery{Device: "a", Limit: c.limit, Live: live})
		check(t, err)
		got := ""
		for _, e := range found {
			got += e.Detail.String()
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func entriesOf(s *Store, q HistoryQuery) (all []Entry, err error) {
	err = s.History(q, func(entries []Entry) error {
		all = append(all, entries...)
		return nil
	})
	return all, err
}

func TestALongHistoryComesInBatchesAsOfItsStart(t *testing.T) {
	t.Parallel()
	s, at := open(t, t.TempDir()), time.Unix(100, 0)
	var stored []Entry
	var want []string
	group := devices.GroupName("g0")
	for n := range 4 * historyBatch {
		e := Entry{At: at, Group: devices.GroupName(fmt.Sprint("g", n%2)), By: fmt.Sprint(n)}
		if n%7 == 0 {
			e.Device, e.FormerGroup, e.Group, group = "a", new(group), "", e.Group
		}
		if stored = append(stored, e); e.Device == "a" || e.Group == group {
			want = append(want, e.By)
		}
	}
	check(t, s.Commit(&Batch{History: stored}))
	for _, limit := range []int{1, 2, historyBatch, historyBatch + 1, historyBatch + 2, 2*historyBatch + 1, -1} {
		live := func(pin func()) LiveHistory {
			pin()
			return LiveHistory{Group: group, Unsaved: []Entry{{By: "unsaved"}}}
		}
		all := append(slices.Clone(want), "unsaved")
		if limit > 0 {
			all = all[len(all)-limit:]
		}
		var got []string
		check(t, s.History(HistoryQuery{Device: "a", Limit: limit, Live: live}, func(entries []Entry) error {
			if len(entries) > historyBatch {
				t.Errorf("a batch has %d", len(entries))
			}
			for _, e := range entries {
				got = append(got, e.By)
			}
			want = append(want, "later")
			return s.Commit(&Batch{History: []Entry{{At: at, By: "later"}}})
		}))
		if !slices.Equal(got, all) {
			t.Errorf("limit %d: got %d entries, which are not the latest %d", limit, len(got), len(all))
		}
	}
}
