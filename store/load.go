package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/tapwheel/tapwheel/devices"
)

// Load reads the whole state. Devices come in order of id.
func (s *Store) Load() (snapshot *Snapshot, err error) {
	if snapshot = s.opening.Swap(nil); snapshot != nil {
		return snapshot, nil
	}
	err = s.read(func(db querier) (err error) {
		snapshot, err = readSnapshot(db)
		return err
	})
	return snapshot, err
}

// stateReader checks every record of a database, and keeps some or all.
type stateReader func(querier) (*Snapshot, error)

// readOutline keeps only the groups, profiles, releases and vacated plugs, and the outbox's deleted devices.
func readOutline(db querier) (*Snapshot, error) {
	for _, table := range slices.Sorted(maps.Keys(decoders)) {
		err := eachText(db, table, func(_ any, text []byte, damage error) error { return cmp.Or(damage, decoders[table](text)) })
		if err != nil {
			return nil, err
		}
	}
	outline := new(Snapshot)
	return outline, errors.Join(
		readMap(db, "groups", &outline.Groups),
		readMap(db, "profiles", &outline.Profiles),
		readMap(db, "releases", &outline.Releases),
		readMap(db, "vacated", &outline.Vacated),
		eachRecord(db, "outbox", func(seq int64, item *OutboxItem) { outline.Outbox.add(seq, OutboxItem{Deleted: item.Deleted}) }),
	)
}

func readSnapshot(db querier) (*Snapshot, error) {
	snapshot := new(Snapshot)
	err := errors.Join(
		readMap(db, "counters", &snapshot.Counters),
		readMap(db, "warmups", &snapshot.Warmups),
		readMap(db, "profiles", &snapshot.Profiles),
		readMap(db, "groups", &snapshot.Groups),
		readMap(db, "calendars", &snapshot.Calendars),
		readDevices(db, snapshot),
		readMap(db, "releases", &snapshot.Releases),
		readMap(db, "vacated", &snapshot.Vacated),
		readRevisions(db, snapshot),
		readMap(db, "alerts", &snapshot.Alerts),
		eachRecord(db, "notices", func(_ NoticeKey, n *Notice) { snapshot.Notices = append(snapshot.Notices, n) }),
		eachRecord(db, "clock", func(_ int, record *ClockRecord) { snapshot.Clock = record }),
		eachRecord(db, "site", func(_ int, site *Site) { snapshot.Site = *site }),
		readChanges(db, &snapshot.Changes),
		eachRecord(db, "outbox", func(seq int64, item *OutboxItem) { snapshot.Outbox.add(seq, *item) }),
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

// readDevices decodes on every core, since that is most of a large site's start.
func readDevices(db querier, snapshot *Snapshot) error {
	type undecoded struct {
		row  *DeviceRow
		text []byte
	}
	var decoders errgroup.Group
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	decode := func(batch []undecoded) {
		decoders.Go(func() error {
			for _, u := range batch {
				if err := json.Unmarshal(u.text, u.row); err != nil {
					return fmt.Errorf("devices %s: %w", u.row.ID, err)
				}
				u.row.shareText()
			}
			return nil
		})
	}
	var batch []undecoded
	err := eachText(db, "devices", func(id string, text []byte, damage error) error {
		row := &DeviceRow{Device: Device{ID: devices.ID(id)}}
		snapshot.Devices = append(snapshot.Devices, row)
		if batch = append(batch, undecoded{row, slices.Clone(text)}); len(batch) == 1024 {
			decode(batch)
			batch = nil
		}
		return damage
	})
	decode(batch)
	return errors.Join(err, decoders.Wait())
}

// shareText drops the copies of words that many rows have.
func (d *Device) shareText() {
	if d.Topic == string(d.ID) {
		d.Topic = string(d.ID)
	}
	d.Profile, d.Group, d.Circuit = shared(d.Profile), shared(d.Group), shared(d.Circuit)
	if s := d.Schedule; s != nil {
		s.Apply, s.Timezone = shared(s.Apply), shared(s.Timezone)
		d.Schedule = s.Kept()
	}
}

func shared[T ~string](text T) T {
	if text == "" {
		return ""
	}
	return unique.Make(text).Value()
}

func readRevisions(db querier, snapshot *Snapshot) error {
	snapshot.Revisions = make(map[Target]Revision, len(snapshot.Devices))
	return eachRow(db, "SELECT kind, name, number, modified, deleted FROM revisions", func(rows *sql.Rows) error {
		var kind, name string
		var number, modified, deleted int64
		err := rows.Scan(&kind, &name, &number, &modified, &deleted)
		if at, found := slices.BinarySearchFunc(snapshot.Devices, name, func(row *DeviceRow, id string) int { return cmp.Compare(string(row.ID), id) }); found {
			name = string(snapshot.Devices[at].ID) // so that it is held once
		}
		if at := slices.Index(kindNames, kind); at >= 0 {
			snapshot.Revisions[Target{TargetKind(at), name}] = Revision{Number: new(number), Modified: modified != 0, Deleted: uint32(deleted)}
		}
		return err
	})
}

// querier is a database, or a transaction on one.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

func eachRow(db querier, query string, visit func(*sql.Rows) error, args ...any) error {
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
func eachRecord[K, V any](db querier, table string, visit func(key K, record *V)) error {
	return eachText(db, table, func(key K, text []byte, damage error) error {
		record := new(V)
		if err := cmp.Or(damage, json.Unmarshal(text, record)); err != nil {
			return err
		}
		visit(key, record)
		return nil
	})
}

func readMap[K comparable, V any](db querier, table string, into *map[K]*V) error {
	*into = map[K]*V{}
	return eachRecord(db, table, func(key K, record *V) { (*into)[key] = record })
}
