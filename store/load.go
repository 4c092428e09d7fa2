package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tapwheel/tapwheel/devices"
)

// Load reads the whole state. Devices come in order of id.
func (s *Store) Load() (*Snapshot, error) {
	snapshot := &Snapshot{Releases: map[string]*Release{}, Revisions: map[Target]Revision{}}
	err := errors.Join(
		eachRecord(s.db, "devices", func(id string, row *DeviceRow) {
			row.ID = devices.ID(id)
			snapshot.Devices = append(snapshot.Devices, *row)
		}),
		eachRecord(s.db, "releases", func(topic string, release *Release) { snapshot.Releases[topic] = release }),
		eachRow(s.db, "SELECT kind, name, number, modified FROM revisions", func(rows *sql.Rows) error {
			var target Target
			var revision Revision
			err := rows.Scan(&target.Kind, &target.Name, &revision.Number, &revision.Modified)
			snapshot.Revisions[target] = revision
			return err
		}),
	)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return snapshot, nil
}

func eachRow(db *sql.DB, query string, visit func(*sql.Rows) error, args ...any) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// eachRecord reads a table of keys and JSON records, in order of key.
func eachRecord[V any](db *sql.DB, table string, visit func(key string, record *V)) error {
	return eachRow(db, "SELECT * FROM "+table+" ORDER BY 1", func(rows *sql.Rows) error {
		var key string
		var text sql.RawBytes
		if err := rows.Scan(&key, &text); err != nil {
			return err
		}
		record := new(V)
		if err := json.Unmarshal(text, record); err != nil {
			return fmt.Errorf("%s %q: %w", table, key, err)
		}
		visit(key, record)
		return nil
	})
}
