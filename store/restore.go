package store

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

// Restored says what a restore did.
type Restored struct {
	Devices int
	// Kept is where the replaced database now is, or empty if there was none.
	Kept string
}

// Restore makes the backup in file the state of dir, or fails with [ErrInUse].
// It checks the file first, and keeps what it replaces under a name made of now.
func Restore(dir, file string, now time.Time) (Restored, error) {
	var result Restored
	db, err := readBackup(file)
	if err != nil {
		return result, fmt.Errorf("%s cannot be restored, so nothing was changed: %w", file, err)
	}
	defer db.Close()
	if err := db.QueryRow("SELECT count(*) FROM devices").Scan(&result.Devices); err != nil {
		return result, err
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return result, err
	}
	defer lock.Close()
	result.Kept, err = replaceState(lock.Name(), db, replacedPrefix, now)
	return result, explain(filepath.Join(lock.Name(), FileName), err)
}

// readBackup gives a checked copy of a backup, less what was true only of the
// box that made it.
func readBackup(file string) (*sql.DB, error) {
	header, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	if !isOurs(header) && !hasLog(file) { // a log may hold the newest header
		return nil, errors.New("it is not a tapwheel backup; give a file made by `tapwheel backup`, unpacked if it was compressed")
	}
	checked, err := inspect(file)
	if err != nil {
		return nil, err
	}
	defer checked.Close()
	db, err := copyToMemory(checked.DB)
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec("DELETE FROM clock; DELETE FROM outbox"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
