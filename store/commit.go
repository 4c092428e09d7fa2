package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

// Commit writes a batch in one transaction, and returns once it is on disk.
func (s *Store) Commit(b *Batch) error {
	if b.Empty() {
		return nil
	}
	return s.write(func(w *writer) error {
		putRecords(w, "devices", "id", b.Devices)
		putRecords(w, "groups", "name", b.Groups)
		putRecords(w, "calendars", "name", b.Calendars)
		putRecords(w, "releases", "command_topic", b.Releases)
		putRecords(w, "vacated", "command_topic", b.Vacated)
		putRecords(w, "counters", "device", b.Counters)
		putRecords(w, "warmups", "device", b.Warmups)
		putRecords(w, "profiles", "name", b.Profiles)
		for target, revision := range b.Revisions {
			if revision.Number == nil {
				w.exec("DELETE FROM revisions WHERE kind = ? AND name = ?", kindNames[target.Kind], target.Name)
			} else {
				w.exec("INSERT OR REPLACE INTO revisions VALUES (?, ?, ?, ?, ?)", kindNames[target.Kind], target.Name, *revision.Number, revision.Modified, revision.Deleted)
			}
		}
		putRecords(w, "alerts", "key", b.Alerts)
		putRecords(w, "notices", "key", b.Notices)
		if b.Clock != nil {
			w.exec("INSERT OR REPLACE INTO clock VALUES (1, ?)", w.json(b.Clock))
		}
		putSequence(w, "outbox", "(?, ?)", b.Outbox, func(seq int64, item OutboxItem) []any { return []any{seq, w.json(item)} })
		putSequence(w, "applied", "(?, ?, ?)", b.Applied, func(seq int64, a Applied) []any { return []any{seq, a.Digest[:], a.At} })
		if b.Site != nil {
			insert, values := insertion("site")
			w.exec(insert, values(1, w.encode(b.Site))...)
		}
		w.putChanges(b.Changes)
		w.putHistory(b.History, b.ForgetBefore)
		w.putUsage(b.Usage)
		if b.Trim {
			w.trimUsage()
		}
		return nil
	})
}

// transact commits what work writes, unless it or one of its statements fails.
func transact(db *sql.DB, work func(*writer) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	w := &writer{tx: tx, prepared: map[string]*sql.Stmt{}}
	err = work(w)
	if err := cmp.Or(w.err, err); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// writer runs statements until one fails, preparing each text once.
type writer struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // closed with the transaction
	err      error
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil && w.prepared[query] == nil {
		w.prepared[query], w.err = w.tx.Prepare(query)
	}
	if w.err == nil {
		_, w.err = w.prepared[query].Exec(args...)
	}
}

// execEach runs one statement for many rows. While SQLite takes a run of them, the next is encoded.
func execEach[T any](w *writer, query string, rows []T, args func(index int, row T) []any) {
	const perRun = 256
	background := writer{tx: w.tx, prepared: w.prepared}
	var running sync.WaitGroup
	var run [][]any
	execRun := func(run [][]any) {
		for _, args := range run {
			background.exec(query, args...)
		}
	}
	for i := 0; i < len(rows) && w.err == nil; i++ {
		if run = append(run, args(i, rows[i])); len(run) == perRun {
			running.Wait()
			full := run
			running.Go(func() { execRun(full) })
			run = nil
		}
	}
	running.Wait()
	execRun(run)
	w.err = cmp.Or(w.err, background.err)
}

func (w *writer) json(record any) string { return string(w.encode(record)) }

func (w *writer) encode(record any) []byte {
	marshal := func() ([]byte, error) { return json.Marshal(record) }
	if own, has := record.(json.Marshaler); has {
		marshal = own.MarshalJSON // json.Marshal would only parse that again
	}
	text, err := marshal()
	if w.err == nil {
		w.err = err
	}
	return text
}

// putRecords writes a table of keys and JSON records.
func putRecords[K ~string, V any](w *writer, table, keyColumn string, records map[K]*V) {
	var kept []K
	for _, key := range slices.Sorted(maps.Keys(records)) { // in order, each page is fetched once
		if records[key] == nil {
			w.exec("DELETE FROM "+table+" WHERE "+keyColumn+" = ?", string(key))
		} else {
			kept = append(kept, key)
		}
	}
	insert, values := insertion(table)
	execEach(w, insert, kept, func(_ int, key K) []any { return values(string(key), w.encode(records[key])) })
}

// putSequence writes a table of numbered rows. values has a ? for the number and for each of an item's args.
func putSequence[T any](w *writer, table, values string, change SequenceChange[T], args func(seq int64, item T) []any) {
	execEach(w, "INSERT OR REPLACE INTO "+table+" VALUES "+values, change.Add.Items, func(i int, item T) []any { return args(change.Add.First+int64(i), item) })
	if change.DropBelow > 0 {
		w.exec("DELETE FROM "+table+" WHERE seq < ?", change.DropBelow)
	}
}
