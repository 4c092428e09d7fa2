package store

import (
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
)

// Commit writes a batch in one transaction, and returns once it is on disk.
func (s *Store) Commit(b *Batch) error {
	if b.Empty() {
		return nil
	}
	return s.write(func(tx *sql.Tx) error {
		w := &writer{tx: tx, prepared: map[string]*sql.Stmt{}}
		putRecords(w, "devices", "id", b.Devices)
		putRecords(w, "groups", "name", b.Groups)
		putRecords(w, "calendars", "name", b.Calendars)
		putRecords(w, "releases", "command_topic", b.Releases)
		putRecords(w, "counters", "device", b.Counters)
		putRecords(w, "warmups", "device", b.Warmups)
		putRecords(w, "profiles", "name", b.Profiles)
		for target, revision := range b.Revisions {
			if revision.Number == nil {
				w.exec("DELETE FROM revisions WHERE kind = ? AND name = ?", target.Kind, target.Name)
			} else {
				w.exec("INSERT OR REPLACE INTO revisions VALUES (?, ?, ?, ?, ?)", target.Kind, target.Name, *revision.Number, revision.Modified, revision.Deleted)
			}
		}
		putRecords(w, "alerts", "key", b.Alerts)
		putRecords(w, "notices", "key", b.Notices)
		if b.Clock != nil {
			w.exec("INSERT OR REPLACE INTO clock VALUES (1, ?)", w.json(b.Clock))
		}
		putSequence(w, "outbox", b.Outbox, func(seq int64, item OutboxItem) {
			w.exec("INSERT OR REPLACE INTO outbox VALUES (?, ?)", seq, w.json(item))
		})
		putSequence(w, "applied", b.Applied, func(seq int64, a Applied) {
			w.exec("INSERT OR REPLACE INTO applied VALUES (?, ?, ?)", seq, a.Digest[:], a.At)
		})
		if b.Site != nil {
			w.exec("INSERT OR REPLACE INTO site VALUES (1, ?)", w.json(b.Site))
		}
		w.putChanges(b.Changes)
		w.putHistory(b.History, b.ForgetBefore)
		w.putUsage(b.Usage)
		if b.Trim {
			w.trimUsage()
		}
		return w.err
	})
}

func transact(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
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

func (w *writer) json(record any) string {
	marshal := func() ([]byte, error) { return json.Marshal(record) }
	if own, has := record.(json.Marshaler); has {
		marshal = own.MarshalJSON // json.Marshal would only parse that again
	}
	text, err := marshal()
	if w.err == nil {
		w.err = err
	}
	return string(text)
}

// putRecords writes a table of keys and JSON records.
func putRecords[K ~string, V any](w *writer, table, keyColumn string, records map[K]*V) {
	put := "INSERT OR REPLACE INTO " + table + " VALUES (?, ?)"
	remove := "DELETE FROM " + table + " WHERE " + keyColumn + " = ?"
	for _, key := range slices.Sorted(maps.Keys(records)) { // in order, each page is fetched once
		if record := records[key]; record == nil {
			w.exec(remove, string(key))
		} else {
			w.exec(put, string(key), w.json(record))
		}
	}
}

func putSequence[T any](w *writer, table string, change SequenceChange[T], put func(seq int64, item T)) {
	for i, item := range change.Add.Items {
		put(change.Add.First+int64(i), item)
	}
	if change.DropBelow > 0 {
		w.exec("DELETE FROM "+table+" WHERE seq < ?", change.DropBelow)
	}
}
