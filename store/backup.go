package store

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// Places in a SQLite file's header.
const (
	headerMagic     = "SQLite format 3\x00"
	headerJournalAt = 18 // and the next byte
	headerOwnerAt   = 68
	headerSize      = 100
)

// journalKind tells a backup, which stands alone, from a gateway's own database.
type journalKind byte

const (
	journalNone journalKind = 1
	journalWAL  journalKind = 2
)

// Backup gives the content of a backup file, as of one commit. It needs no
// room on the disk, and commits go on meanwhile.
func (s *Store) Backup() (image []byte, err error) {
	err = s.use(func(db *sql.DB) (err error) {
		image, err = imageOf(db, journalNone)
		return err
	})
	return image, err
}

// BackupStopped is Backup for a folder on which no gateway runs, or fails with
// [ErrInUse]. It changes nothing in the folder.
func BackupStopped(dir string) ([]byte, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, errNothingStored(dir)
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	path, err := currentFile(dir)
	if err != nil {
		return nil, err
	}
	db, err := inspectOrSalvage(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNothingStored(dir)
	}
	if err != nil {
		return nil, explain(path, err)
	}
	defer db.Close()
	return imageOf(db.DB, journalNone)
}

func errNothingStored(dir string) error {
	return fmt.Errorf("there is no database in %s; name the gateway's configuration with --config", dir)
}

func imageOf(db *sql.DB, journal journalKind) (image []byte, err error) {
	err = withDriver(db, func(conn *sqlite3.SQLiteConn) (err error) {
		image, err = conn.Serialize("main")
		return err
	})
	if err != nil {
		return nil, err
	}
	image[headerJournalAt], image[headerJournalAt+1] = byte(journal), byte(journal)
	return image, nil
}

// SaveBackup writes a backup's content to path, for this user only, once it has
// passed the checks that Restore makes. It replaces only an earlier backup or
// an empty file, and never leaves part of one.
func SaveBackup(path string, image []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if !replaceable(path) {
		return fmt.Errorf("%s exists and is not a tapwheel backup; choose another file name, or remove it", path)
	}
	err := writeWhole(path, image, private, func(file *os.File) error {
		db, err := inspect(file.Name())
		if err != nil {
			return err
		}
		return db.Close()
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // its path is the temporary file's
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replaceable(path string) bool {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return true // nothing is there, or writing fails with the cause
	case !info.Mode().IsRegular():
		return false
	case info.Size() == 0:
		return !strings.HasPrefix(info.Name(), FileName)
	}
	header, _ := readHeader(path)
	return isOurs(header) && journalKind(header[headerJournalAt]) == journalNone
}

func readHeader(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, headerSize))
}

func isOurs(header []byte) bool {
	return len(header) == headerSize && bytes.HasPrefix(header, []byte(headerMagic)) &&
		binary.BigEndian.Uint32(header[headerOwnerAt:]) == applicationID
}
