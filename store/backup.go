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

func (k journalKind) mark() []byte { return []byte{byte(k), byte(k)} }

func (k journalKind) markOn(file *os.File) error {
	_, err := file.WriteAt(k.mark(), headerJournalAt)
	return err
}

// Backup writes a backup file, as of one commit, to the writer that it is given for that size.
// It needs no room on the disk. Commits go on meanwhile, but the log grows, so the writer must not linger.
func (s *Store) Backup(to func(size int64) io.Writer) error {
	s.backingUp.Lock()
	defer s.backingUp.Unlock()
	return s.use(func(db *sql.DB) error {
		if disk := s.disk.Load(); disk != nil {
			return disk.sendImage(to)
		}
		return sendCopyInMemory(db, to)
	})
}

// BackupStopped is [SaveBackup] of a folder on which no gateway runs, or fails with
// [ErrInUse]. It changes nothing in the folder.
func BackupStopped(dir, file string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return errNothingStored(dir)
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	path, err := currentFile(dir)
	if err != nil {
		return err
	}
	db, err := inspectOrSalvage(path, readOutline)
	if errors.Is(err, fs.ErrNotExist) {
		return errNothingStored(dir)
	}
	if err != nil {
		return explain(path, err)
	}
	defer db.Close()
	return saveBackup(file, func(to *os.File) error { return copyToFile(db.DB, to) })
}

func errNothingStored(dir string) error {
	return fmt.Errorf("there is no database in %s; name the gateway's configuration with --config", dir)
}

// SaveBackup writes a backup's content to path, for this user only, once it has
// passed the checks that Restore makes. It replaces only an earlier backup or
// an empty file, and never leaves part of one.
func SaveBackup(path string, content io.Reader) error {
	return saveBackup(path, func(to *os.File) error {
		_, err := io.Copy(to, content)
		return err
	})
}

func saveBackup(path string, fill func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if !replaceable(path) {
		return fmt.Errorf("%s exists and is not a tapwheel backup; choose another file name, or remove it", path)
	}
	err := writeWhole(path, nil, private, func(file *os.File) error {
		if err := fill(file); err != nil {
			return err
		}
		db, err := inspect(file.Name(), readOutline)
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
