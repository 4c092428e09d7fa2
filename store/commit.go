package store

import (
	"database/sql"
	"encoding/json"
)

// Commit writes a batch in one transaction, and returns once it is on disk.
func (s *Store) Commit(b *Batch) error {
	if b.empty() {
		return nil
	}
	return transact(s.db, func(tx *sql.Tx) error {
		w := &writer{tx: tx, prepared: map[string]*sql.Stmt{}}
		putRecords(w, "devices", "id", b.Devices)
		putRecords(w, "releases", "command_topic", b.Releases)
		for target, revision := range b.Revisions {
			if revision.Number == nil {
				w.exec("DELETE FROM revisions WHERE kind = ? AND name = ?", target.Kind, target.Name)
			} else {
				w.exec("INSERT OR REPLACE INTO revisions VALUES (?, ?, ?, ?)", target.Kind, target.Name, *revision.Number, revision.Modified)
			}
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

// putRecords writes a table of keys and JSON records.
func putRecords[K ~string, V any](w *writer, table, keyColumn string, records map[K]*V) {
	put := "INSERT OR REPLACE INTO " + table + " VALUES (?, ?)"
	remove := "DELETE FROM " + table + " WHERE " + keyColumn + " = ?"
	for key, record := range records {
		if record == nil {
			w.exec(remove, string(key))
			continue
		}
		text, err := json.Marshal(record)
		if err != nil {
			w.err = err
			return
		}
		w.exec(put, string(key), string(text))
	}
}
