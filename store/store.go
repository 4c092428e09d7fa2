// Package store keeps the gateway's state in SQLite. A batch that Commit has
// accepted survives a power cut.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// FileName is the database's name inside the state folder.
const FileName = "tapwheel.db"

// ErrInUse means another gateway has the state folder.
var ErrInUse = errors.New("another tapwheel is running on this state folder; stop it, or give this one its own state_dir")

// Store is an open database, and the exclusive right to its folder. It is safe
// for concurrent use, and a read never holds up a write.
type Store struct {
	path string
	lock *os.File
	disk atomic.Pointer[connections] // nil until the disk has taken a write
	// opening is the state as Open read it, until it is loaded or a write outdates it.
	opening atomic.Pointer[Snapshot]

	writing sync.Mutex
	failure error // of the last write, if the disk or the file was to blame

	reading sync.Mutex
	standIn *sql.DB // a copy in memory, which is read while disk is nil
}

// Open locks dir, creating it if needed, and checks its database and brings it
// up to date. A file that is refused is not touched. A full or read-only disk
// is no error: the state can be read, and writes fail until the disk recovers.
func Open(dir string) (*Store, error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{path: filepath.Join(lock.Name(), FileName), lock: lock}
	if err := s.open(); err != nil {
		_ = s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) open() error {
	checked, err := inspectFolder(s.lock.Name())
	if err != nil {
		return err
	}
	s.opening.Store(checked.snapshot)
	// It must be closed first: closing it later would drop the writer's file locks.
	if err := checked.Close(); err != nil {
		return err
	}
	if s.failure = s.prepare(); !isDiskFault(s.failure) {
		return s.failure
	}
	if checked, err = inspectFolder(s.lock.Name()); err != nil {
		return err
	}
	defer checked.Close()
	s.standIn, err = copyToMemory(checked.DB)
	return err
}

// lockFolder locks the folder itself, which takes no write and ends with the process.
func lockFolder(dir string) (*os.File, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, fmt.Errorf("%w; set state_dir to a folder that this user can write", err)
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = folder.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrInUse
		}
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return folder, nil
}

func openFile(path, options string) (*sql.DB, error) {
	db, err := sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// write runs work in one transaction, and returns once that is on disk.
func (s *Store) write(work func(*sql.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if isDiskFault(s.failure) {
		s.failure = s.prepare()
	}
	if s.failure != nil {
		return s.explain(s.failure)
	}
	s.opening.Store(nil)
	disk := s.disk.Load()
	err := transact(disk.writer, work)
	switch {
	case isDamage(err):
		s.failure = err // for good, so that the damage does not spread
	case isDiskFault(err):
		s.failure = err
		disk.buryFailedCommit()
	}
	return s.explain(err)
}

// prepare makes sure that the disk has room and that the database is open on it.
func (s *Store) prepare() error {
	if err := probeRoom(s.lock.Name()); err != nil || s.disk.Load() != nil {
		return err
	}
	if err := finishRestore(s.lock.Name()); err != nil {
		return err
	}
	disk, err := connect(s.path)
	s.disk.Store(disk)
	return err
}

// read lends work a connection, on which all its queries see the same commit.
// Reads take turns, and the log grows while one lasts, so work must not linger.
func (s *Store) read(work func(*sql.DB) error) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	db := s.standIn
	if disk := s.disk.Load(); disk != nil {
		s.dropStandIn()
		db = disk.reader
	}
	if db == nil {
		return s.explain(errClosed)
	}
	if _, err := db.Exec("BEGIN"); err != nil {
		return s.explain(err)
	}
	defer func() { _, _ = db.Exec("ROLLBACK") }() // fails only if an error has ended it already
	return s.explain(work(db))
}

func (s *Store) dropStandIn() {
	if s.standIn != nil {
		_ = s.standIn.Close() // it holds nothing that the disk lacks
		s.standIn = nil
	}
}

// Close closes the database and frees the folder.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.reading.Lock()
	defer s.reading.Unlock()
	s.dropStandIn()
	var err error
	if disk := s.disk.Swap(nil); disk != nil {
		err = disk.close(isDamage(s.failure))
	}
	s.failure = errClosed
	return errors.Join(err, s.lock.Close())
}
