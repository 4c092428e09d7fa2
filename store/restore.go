package store

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

// Restored says what a restore did.
type Restored struct {
	Devices int
	// Damage, unless nil, says what had to be left behind in a damaged backup.
	Damage error
	// Kept is where the replaced database now is, or empty if there was none.
	Kept    string
	Carried Carried
	// Unread, unless nil, says why some or all of what should have been carried over was not.
	Unread error
}

// Restore makes the backup in file the state of dir, or fails with [ErrInUse].
// It checks the file first, and keeps what it replaces under a name made of now.
// What held a plug off there still does, and what may be on there is owed an off.
func Restore(dir, file string, now time.Time) (Restored, error) {
	db, backup, err := readBackup(file)
	if err != nil {
		return Restored{}, fmt.Errorf("%s cannot be restored, so nothing was changed: %w", file, err)
	}
	defer db.Close()
	lock, err := lockFolder(dir)
	if err != nil {
		return Restored{}, err
	}
	defer lock.Close()
	result, carrier := Restored{Damage: backup.Damage}, carrier{backup: backup, now: now}
	if result.Unread = carrier.readReplaced(lock.Name()); carrier.replaced != nil {
		if result.Carried, err = carrier.carryInto(db); err != nil {
			return result, err
		}
	}
	result.Devices = len(backup.Devices) + len(result.Carried.Added)
	result.Kept, err = replaceState(lock.Name(), db, replacedPrefix, now)
	return result, explain(filepath.Join(lock.Name(), FileName), err)
}

// readBackup gives a checked copy of a backup, less what was true only of the
// box that made it.
func readBackup(file string) (*sql.DB, *Snapshot, error) {
	header, err := readHeader(file)
	if err != nil {
		return nil, nil, err
	}
	if !isOurs(header) && !hasLog(file) { // a log may hold the newest header
		return nil, nil, errors.New("it is not a tapwheel backup; give a file made by `tapwheel backup`, unpacked if it was compressed")
	}
	checked, err := inspectOrSalvage(file)
	if err != nil {
		return nil, nil, err
	}
	defer checked.Close()
	db, err := copyToMemory(checked.DB)
	if err != nil {
		return nil, nil, err
	}
	if _, err := db.Exec("DELETE FROM clock; DELETE FROM outbox; DELETE FROM notices; DELETE FROM changes"); err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return db, checked.snapshot, nil
}

// readReplaced reads all that it can of a folder's state, and fails if that is not all.
func (c *carrier) readReplaced(dir string) error {
	checked, damage := inspectFolder(dir)
	if damage == nil {
		c.replaced = checked.snapshot
		return checked.Close()
	}
	path, err := currentFile(dir)
	if err != nil {
		return err
	}
	saved, err := salvage(path)
	if err != nil {
		return damage
	}
	defer saved.Close()
	snapshot, err := readSnapshot(saved.DB)
	if err != nil {
		return damage
	}
	c.replaced, c.groupsUnsure = snapshot, slices.Contains(saved.incomplete, "groups")
	if slices.Contains(saved.incomplete, "devices") || slices.Contains(saved.incomplete, "releases") {
		return saved.loss()
	}
	return nil
}
