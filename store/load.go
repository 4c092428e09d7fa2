package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// Load reads the whole state. Devices come in order of id.
func (s *Store) Load() (snapshot *Snapshot, err error) {
	err = s.read(func(db *sql.DB) (err error) {
		snapshot, err = readSnapshot(db)
		return err
	})
	return snapshot, err
}

func readSnapshot(db *sql.DB) (*Snapshot, error) {
	snapshot := &Snapshot{Releases: map[string]*Release{}, Revisions: map[Target]Revision{}, Alerts: map[AlertKey]*Alert{}}
	snapshot.Groups, snapshot.Calendars = map[devices.GroupName]*schedule.Schedule{}, map[schedule.CalendarName]*schedule.Calendar{}
	err := errors.Join(
		eachRecord(db, "groups", func(name devices.GroupName, s *schedule.Schedule) { snapshot.Groups[name] = s }),
		eachRecord(db, "calendars", func(name schedule.CalendarName, c *schedule.Calendar) { snapshot.Calendars[name] = c }),
		eachRecord(db, "devices", func(id string, row *DeviceRow) {
			row.ID = devices.ID(id)
			snapshot.Devices = append(snapshot.Devices, *row)
		}),
		eachRecord(db, "releases", func(topic string, release *Release) { snapshot.Releases[topic] = release }),
		eachRow(db, "SELECT kind, name, number, modified, deleted FROM revisions", func(rows *sql.Rows) error {
			var target Target
			var revision Revision
			err := rows.Scan(&target.Kind, &target.Name, &revision.Number, &revision.Modified, &revision.Deleted)
			snapshot.Revisions[target] = revision
			return err
		}),
		eachRecord(db, "alerts", func(key AlertKey, alert *Alert) { snapshot.Alerts[key] = alert }),
		eachRecord(db, "clock", func(_ int, record *ClockRecord) { snapshot.Clock = record }),
		eachRecord(db, "outbox", func(seq int64, letter *Letter) { snapshot.Outbox.add(seq, *letter) }),
		eachRow(db, "SELECT seq, digest, at FROM applied ORDER BY seq", func(rows *sql.Rows) error {
			var seq int64
			var digest sql.RawBytes
			var applied Applied
			err := rows.Scan(&seq, &digest, &applied.At)
			copy(applied.Digest[:], digest)
			snapshot.Applied.add(seq, applied)
			return err
		}),
	)
	return snapshot, err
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
func eachRecord[K, V any](db *sql.DB, table string, visit func(key K, record *V)) error {
	return eachRow(db, "SELECT * FROM "+table+" ORDER BY 1", func(rows *sql.Rows) error {
		var key K
		var text sql.RawBytes
		if err := rows.Scan(&key, &text); err != nil {
			return err
		}
		record := new(V)
		if err := json.Unmarshal(text, record); err != nil {
			return fmt.Errorf("%s %v: %w", table, key, err)
		}
		visit(key, record)
		return nil
	})
}
