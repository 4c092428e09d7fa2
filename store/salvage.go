package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/warmup"
)

// vitalTables say what must be on and off. With part of one, the gateway could
// switch on a heater that was locked, or forget one that it left on.
var vitalTables = []string{"devices", "groups", "calendars", "releases", "site"}

// decoders try a record of each table that holds JSON.
var decoders = map[string]func([]byte) error{
	"devices": decodes[DeviceRow], "groups": decodes[schedule.Schedule], "calendars": decodes[schedule.Calendar], "releases": decodes[Release],
	"alerts": decodes[Alert], "clock": decodes[ClockRecord], "outbox": decodes[OutboxItem], "counters": decodes[Counter], "profiles": decodes[Profile],
	"notices": decodes[Notice], "vacated": decodes[Vacated],
	"warmups": decodes[warmup.Record], "site": decodes[Site], "changes": decodes[json.RawMessage],
}

func decodes[T any](record []byte) error { return json.Unmarshal(record, new(T)) }

// salvaged is a sound database in memory, made of what could be read of a damaged file.
type salvaged struct {
	*sql.DB
	incomplete []string // the tables that may have lost rows
	// unread has the devices whose records were found, and were damaged.
	unread []devices.ID
}

func (s *salvaged) lacksVitals() bool {
	return slices.ContainsFunc(s.incomplete, func(table string) bool { return slices.Contains(vitalTables, table) })
}

// loss says what was left behind.
func (s *salvaged) loss() error {
	if len(s.incomplete) == 0 {
		return plain(ErrDamaged, "disk.no_loss")
	}
	return plain(ErrDamaged, "disk.loss", strings.Join(s.incomplete, ", "))
}

// inspectOrSalvage is inspect, but gets past damage that spares the vital
// tables. It then gives a copy in memory, and a snapshot with Damage set.
func inspectOrSalvage(path string, read stateReader) (*inspected, error) {
	checked, damage := inspect(path, read)
	if !isDamage(damage) {
		return checked, damage
	}
	return salvageVitals(path, damage, read)
}

// salvageVitals fails with the damage that was met, unless the vital tables are whole.
func salvageVitals(path string, damage error, read stateReader) (*inspected, error) {
	saved, snapshot, err := salvage(path, read)
	switch {
	case isDiskFault(err):
		return nil, err
	case err != nil:
		return nil, damage
	case saved.lacksVitals():
		_ = saved.Close()
		return nil, damage
	}
	snapshot.Damage = saved.loss()
	return &inspected{saved.DB, snapshot}, nil
}

// salvage reads a file that nobody is writing. Like inspect, it writes nothing to the disk.
func salvage(path string, read stateReader) (s *salvaged, snapshot *Snapshot, err error) {
	s = new(salvaged)
	if s.DB, err = blankDatabase(); err != nil {
		return nil, nil, err
	}
	if err = s.fillFrom(path); err == nil {
		snapshot, err = read(s.DB)
	}
	if err != nil {
		return nil, nil, errors.Join(err, s.Close())
	}
	return s, snapshot, nil
}

func (s *salvaged) fillFrom(path string) error {
	if err := s.attach(path); err != nil {
		return err
	}
	if err := s.takeFormat(); err != nil {
		return err
	}
	tables, err := column[string](s.DB, "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name != 'usage_sums'") // commits sum anew what is saved
	if err != nil {
		return err
	}
	for _, table := range tables {
		if s.copyWhole(table) != nil {
			s.incomplete = append(s.incomplete, table)
			if err := s.copyAroundDamage(table); err != nil {
				return err
			}
		}
	}
	if _, err := s.Exec("DETACH damaged; PRAGMA writable_schema=OFF"); err != nil {
		return err
	}
	for _, table := range tables {
		if err := s.dropUnreadable(table); err != nil {
			return err
		}
	}
	return errors.Join(upgrade(s.DB), checkPages(s.DB))
}

// attach names the file "damaged". It is attached, not opened, since only then
// can writable_schema get past one table's broken definition, or a lost end.
func (s *salvaged) attach(path string) error {
	path, options, err := untouched(path)
	if err != nil {
		return err
	}
	if _, err := s.Exec("PRAGMA writable_schema=ON; PRAGMA locking_mode=EXCLUSIVE; ATTACH ? AS damaged", fileURI(path, options)); err != nil {
		return err
	}
	return keepLog(s.DB, "damaged")
}

// takeFormat makes empty tables in the file's own format.
func (s *salvaged) takeFormat() error {
	var owner, format int
	if err := errors.Join(s.QueryRow("PRAGMA damaged.application_id").Scan(&owner), s.QueryRow("PRAGMA damaged.user_version").Scan(&format)); err != nil {
		return err
	}
	if owner != applicationID || format < firstFormat || format > currentFormat {
		return ErrForeign
	}
	_, err := s.Exec(fmt.Sprintf("%s; PRAGMA application_id=%d; PRAGMA user_version=%d",
		strings.Join(migrations[:format-firstFormat+1], ";\n"), owner, format))
	return err
}

func (s *salvaged) copyWhole(table string) error {
	if err := verdict(s.DB, "PRAGMA damaged.integrity_check('"+table+"')"); err != nil {
		return err
	}
	if slices.Contains(vitalTables, table) {
		// A table never moves its root, and any part of a tree passes for a whole one.
		query := "SELECT count(*) FROM main.sqlite_schema JOIN damaged.sqlite_schema USING (name, rootpage) WHERE name = ?"
		if table == "site" { // an upgrade puts its one page anywhere, so it can only be told from the other roots
			query = "SELECT count(*) = 1 FROM damaged.sqlite_schema WHERE rootpage = (SELECT rootpage FROM damaged.sqlite_schema WHERE name = ?)"
		}
		var rooted bool
		err := s.QueryRow(query, table).Scan(&rooted)
		if err != nil || !rooted {
			return errors.Join(ErrDamaged, err)
		}
	}
	_, err := s.Exec("INSERT INTO main." + table + " SELECT * FROM damaged." + table + " WHERE true") // with no condition, rows are copied unchecked
	return err
}

// copyAroundDamage reads up to the damage from both sides. In a table that is
// keyed by number it also leaps over each damaged place, to what lies between them.
func (s *salvaged) copyAroundDamage(table string) error {
	var key, kind string
	if err := s.QueryRow("SELECT name, type FROM pragma_table_info(?, 'main') WHERE cid = 0", table).Scan(&key, &kind); err != nil {
		return err
	}
	last := s.copyRows(table, "ORDER BY 1")
	if kind != "INTEGER" {
		s.copyRows(table, "ORDER BY 1 DESC")
		return nil
	}
	for leap := int64(1); leap < 1<<40 && last < 1<<62; leap *= 2 {
		landing := last + leap
		s.copyRows(table, "WHERE "+key+" >= ? AND "+key+" < ? ORDER BY 1 DESC", last, landing)
		if reached := s.copyRows(table, "WHERE "+key+" >= ? ORDER BY 1", landing); reached > landing {
			last, leap = reached, 1
		}
	}
	return nil
}

// copyRows copies until reading fails, and gives the last key if that is a
// number. It leaves out rows that the table refuses.
func (s *salvaged) copyRows(table, clauses string, args ...any) (last int64) {
	ctx := context.Background()
	conn, err := s.Conn(ctx)
	if err != nil {
		return 0
	}
	defer conn.Close()
	rows, err := conn.QueryContext(ctx, "SELECT * FROM damaged."+table+" "+clauses, args...)
	if err != nil {
		return 0
	}
	defer rows.Close()
	columns, _ := rows.Columns() // the rows are open
	insert, err := conn.PrepareContext(ctx, "INSERT OR IGNORE INTO main."+table+" VALUES (?"+strings.Repeat(", ?", len(columns)-1)+")")
	if err != nil {
		return 0
	}
	defer insert.Close()
	values, places := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		places[i] = &values[i]
	}
	for rows.Next() && rows.Scan(places...) == nil {
		_, _ = insert.Exec(values...)
		last, _ = values[0].(int64)
	}
	_ = rows.Err() // it is the damage
	return last
}

func (s *salvaged) dropUnreadable(table string) error {
	decode := decoders[table]
	if decode == nil {
		return nil
	}
	var unreadable []string
	err := eachText(s.DB, table, func(key string, record []byte, damage error) error {
		if damage != nil || decode(record) != nil {
			unreadable = append(unreadable, string(record))
			if table == "devices" {
				s.unread = append(s.unread, devices.ID(key))
			}
		}
		return nil
	})
	if err != nil || len(unreadable) == 0 {
		return err
	}
	if !slices.Contains(s.incomplete, table) {
		s.incomplete = append(s.incomplete, table)
	}
	return transact(s.DB, func(w *writer) error {
		w.exec("CREATE TABLE unreadable (record TEXT PRIMARY KEY)")
		for _, record := range unreadable {
			w.exec("INSERT OR IGNORE INTO unreadable VALUES (?)", record)
		}
		w.exec("DELETE FROM " + table + " WHERE record IN unreadable")
		w.exec("DROP TABLE unreadable")
		return nil
	})
}
