package store

import (
	"database/sql"
	"errors"
	"fmt"
)

// applicationID marks a SQLite file as tapwheel's: "tapw".
const applicationID = 0x74617077

// firstFormat is the oldest that was released.
const firstFormat = 4

// currentFormat is the one that this release writes.
const currentFormat = firstFormat + len(migrations) - 1

// migrations[0] makes the first format, and each later entry the next. A
// released entry never changes. A new JSON key needs an entry too, even an empty
// one, so that an older release refuses the file instead of dropping the key.
var migrations = [...]string{
	`CREATE TABLE devices (
		id     TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
	CREATE TABLE releases (
		command_topic TEXT PRIMARY KEY,
		record        TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
	CREATE TABLE revisions (
		kind     TEXT NOT NULL,
		name     TEXT NOT NULL,
		number   INTEGER NOT NULL,
		modified INTEGER NOT NULL,
		deleted  INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (kind, name)
	) STRICT, WITHOUT ROWID;
	CREATE TABLE clock (
		only   INTEGER PRIMARY KEY CHECK (only = 1),
		record TEXT NOT NULL
	) STRICT;
	CREATE TABLE alerts (
		key    TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
	CREATE TABLE outbox (
		seq    INTEGER PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
	CREATE TABLE applied (
		seq    INTEGER PRIMARY KEY,
		digest BLOB NOT NULL,
		at     INTEGER NOT NULL
	) STRICT;
	CREATE TABLE groups (
		name   TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
	CREATE TABLE calendars (
		name   TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
	CREATE TABLE history (
		seq    INTEGER PRIMARY KEY,
		at     INTEGER NOT NULL, -- Unix time
		kind   TEXT NOT NULL,
		device TEXT NOT NULL,
		grp    TEXT NOT NULL,
		state  INTEGER NOT NULL, -- 0 none, 1 off, 2 on
		reason TEXT NOT NULL,
		source TEXT NOT NULL,
		detail TEXT NOT NULL
	) STRICT;
	CREATE TABLE usage (
		date          INTEGER NOT NULL, -- days from 1970-01-01
		device        TEXT NOT NULL,
		grp           TEXT NOT NULL,
		on_ms         INTEGER NOT NULL,
		off_ms        INTEGER NOT NULL,
		metered_kwh   REAL,
		estimated_kwh REAL,
		PRIMARY KEY (date, device)
	) STRICT, WITHOUT ROWID;`,

	`UPDATE devices SET record = json_remove(json_set(record, '$.overrides', json_array(record -> 'override')), '$.override')
		WHERE record LIKE '%"override":%' AND record -> 'override' IS NOT NULL;
	ALTER TABLE devices ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE groups ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE calendars ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE releases ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
	ALTER TABLE history ADD COLUMN phrase TEXT;     -- in place of detail: a kind and its arguments
	ALTER TABLE history ADD COLUMN former_grp TEXT; -- null unless the entry changed its device's group
	ALTER TABLE history ADD COLUMN skipped TEXT;    -- a JSON list of the members that a group's change left out
	ALTER TABLE history ADD COLUMN person TEXT NOT NULL DEFAULT '';
	UPDATE history SET former_grp = moves.former FROM (
		SELECT seq, lag(substr(rest, 1, instr(rest, ';') - 1), 1, '') OVER (PARTITION BY device ORDER BY seq) AS former FROM (
			SELECT seq, device, iif(kind = 'delete', ';', substr(detail || ';', instr('; ' || detail, '; group=') + 6)) AS rest FROM history
			WHERE (kind = 'device' AND instr('; ' || detail, '; group=')) OR (kind = 'delete' AND device != '' AND detail = ''))
	) AS moves WHERE history.seq = moves.seq;
	CREATE TABLE notices (
		key    TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
	CREATE TABLE counters (
		device TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT, WITHOUT ROWID;
	CREATE TABLE site (
		id       INTEGER PRIMARY KEY CHECK (id = 1),
		record   TEXT NOT NULL,
		checksum INTEGER NOT NULL
	) STRICT;
	CREATE TABLE changes (
		seq    INTEGER PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
	CREATE TABLE warmups (
		device TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
	CREATE TABLE profiles (
		name   TEXT PRIMARY KEY,
		record TEXT NOT NULL
	) STRICT;
	CREATE TABLE vacated (
		command_topic TEXT PRIMARY KEY,
		record        TEXT NOT NULL,
		checksum      INTEGER NOT NULL
	) STRICT, WITHOUT ROWID;
	CREATE TABLE usage_sums (
		days          INTEGER NOT NULL,
		date          INTEGER NOT NULL, -- the first of those days
		device        TEXT NOT NULL,
		grp           TEXT NOT NULL,
		on_ms         INTEGER NOT NULL,
		off_ms        INTEGER NOT NULL,
		metered_kwh   REAL,
		estimated_kwh REAL,
		PRIMARY KEY (days, date, device)
	) STRICT, WITHOUT ROWID;`,
}

// Reasons for which a sound SQLite file is refused.
var (
	ErrNewer   = errors.New("it was written by a newer tapwheel; install that release again, or restore a backup made by this one")
	ErrForeign = errors.New("it is not a tapwheel database; move it away, or choose another state_dir")
)

// formatVersion returns the file's format, 0 for an empty file.
func formatVersion(db querier) (int, error) {
	var owner, version, objects int
	err := db.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&owner, &version, &objects)
	switch {
	case err != nil:
		return 0, err
	case owner != applicationID && (objects > 0 || version != 0), 0 < version && version < firstFormat:
		return 0, ErrForeign
	case version > currentFormat:
		return 0, fmt.Errorf("format %d is beyond this release's %d: %w", version, currentFormat, ErrNewer)
	}
	return version, nil
}

// upgrade brings a database to the current format.
func upgrade(db *sql.DB) error {
	from, err := formatVersion(db)
	if err != nil || from == currentFormat {
		return err
	}
	return transact(db, func(w *writer) error {
		for format := max(from+1, firstFormat); format <= currentFormat; format++ {
			_, err := w.tx.Exec(migrations[format-firstFormat])
			if err == nil && format == checksumFormat {
				err = w.addChecksums()
			}
			if err != nil {
				return fmt.Errorf("upgrading to format %d: %w", format, err)
			}
		}
		_, err := w.tx.Exec(fmt.Sprintf("PRAGMA application_id=%d; PRAGMA user_version=%d", applicationID, currentFormat))
		return err
	})
}
