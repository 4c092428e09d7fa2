package store

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/words"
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
	backup, err := openBackup(file)
	if err != nil {
		return Restored{}, fmt.Errorf("%s cannot be restored, so nothing was changed: %w", file, err)
	}
	defer backup.Close()
	lock, err := lockFolder(dir)
	if err != nil {
		return Restored{}, err
	}
	defer lock.Close()
	result, carrier := Restored{Damage: backup.snapshot.Damage}, carrier{backup: backup.snapshot, now: now}
	result.Kept, err = replaceState(lock.Name(), backup.DB, replacedPrefix, now, func(db *sql.DB) error {
		// These were true only of the box that made the backup.
		if _, err := db.Exec("DELETE FROM clock; DELETE FROM outbox; DELETE FROM notices; DELETE FROM changes"); err != nil {
			return err
		}
		if result.Unread = carrier.openReplaced(lock.Name()); carrier.replaced != nil {
			defer carrier.replaced.Close()
			if err := transact(db, carrier.carry); err != nil {
				return err
			}
			result.Carried = carrier.carried
		}
		return db.QueryRow("SELECT count(*) FROM devices").Scan(&result.Devices)
	})
	return result, explain(filepath.Join(lock.Name(), FileName), err)
}

func openBackup(file string) (*inspected, error) {
	header, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	if !isOurs(header) && !hasLog(file) { // a log may hold the newest header
		return nil, errors.New("it is not a tapwheel backup; give a file made by `tapwheel backup`, unpacked if it was compressed")
	}
	return inspectOrSalvage(file, readOutline)
}

// openReplaced opens all that it can of a folder's state, and fails if that is not all.
func (c *carrier) openReplaced(dir string) error {
	checked, damage := inspectFolder(dir, readOutline)
	if damage == nil && checked.snapshot == nil {
		return checked.Close()
	}
	if damage == nil {
		c.replaced = checked
		return nil
	}
	path, err := currentFile(dir)
	if err != nil {
		return err
	}
	saved, outline, err := salvage(path, readOutline)
	if err != nil {
		return damage
	}
	c.replaced, c.groupsUnsure = &inspected{saved.DB, outline}, slices.Contains(saved.incomplete, "groups")
	if c.unread = saved.unread; c.unread != nil {
		return plain(saved.loss(), "disk.locked_unread", saved.loss(), words.Join("list.comma", c.unread[:min(len(c.unread), 50)]))
	}
	if slices.Contains(saved.incomplete, "devices") || slices.Contains(saved.incomplete, "releases") {
		return saved.loss()
	}
	return nil
}
