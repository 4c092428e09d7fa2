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
	"time"

	"golang.org/x/sys/unix"
)

// FileName is the database's name inside the state folder.
const FileName = "tapwheel.db"

// ErrInUse means another gateway has the state folder.
var ErrInUse = errors.New("another tapwheel is running on this state folder; stop it, or give this one its own state_dir")

// Store is an open database, and the exclusive right to its folder. It is safe
// for concurrent use, and a read holds up neither a write nor another read.
type Store struct {
	path string
	lock *os.File
	disk atomic.Pointer[connections] // nil until the disk has taken a write
	// opening is the state as Open read it, until it is loaded or a write outdates it.
	opening atomic.Pointer[Snapshot]

	writing sync.Mutex
	failure error // of the last write, if the disk or the file was to blame
	// salvaged says that standIn must replace the file before anything is written.
	salvaged bool
	onDamage func(error)
	// damage is what a read or a write has met, until a write deals with it.
	damage atomic.Pointer[error]

	reading sync.RWMutex // shared by reads, so that what they use is not closed
	standIn *sql.DB      // a copy in memory, which is read while disk is nil

	backingUp sync.Mutex // a backup needs two readers, so several could wait for each other
}

// Open locks dir, creating it if needed, and checks its database and brings it
// up to date. A file that is refused is not touched. A full or read-only disk
// is no error: the state can be read, and writes fail until the disk recovers.
// Nor is damage that spares what switching needs; see [Snapshot.Damage].
func Open(dir string) (*Store, error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{path: filepath.Join(lock.Name(), FileName), lock: lock, onDamage: func(error) {}}
	if err := s.open(); err != nil {
		_ = s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) open() error {
	checked, err := inspectFolder(s.lock.Name(), readSnapshot)
	if err != nil {
		return err
	}
	s.opening.Store(checked.snapshot)
	if checked.snapshot != nil && checked.snapshot.Damage != nil {
		s.standIn, s.salvaged = checked.DB, true
	} else if err := checked.Close(); err != nil { // closing it later would drop the writer's file locks
		return err
	}
	if s.failure = s.prepare(); !isDiskFault(s.failure) {
		return s.failure
	}
	if s.standIn != nil {
		return nil
	}
	if checked, err = inspectFolder(s.lock.Name(), readSnapshot); err != nil {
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

func fileURI(path, options string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

func openFile(path, options string) (*sql.DB, error) {
	db, err := sql.Open("sqlite3", fileURI(path, options))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// OnDamage has report told of damage that the store meets, and gets past, while
// it is open. It is called during a commit.
func (s *Store) OnDamage(report func(error)) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.onDamage = report
}

// write runs work in one transaction, and returns once that is on disk.
func (s *Store) write(work func(*writer) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.attempt(work)
	if isDamage(err) && s.failure == nil {
		s.damage.Store(new(err))
		err = s.attempt(work)
	}
	return s.explain(err)
}

func (s *Store) attempt(work func(*writer) error) error {
	if isDiskFault(s.failure) || (s.failure == nil && s.damage.Load() != nil) {
		s.failure = s.prepare() // damage to a vital table fails it for good, so that it does not spread
	}
	if s.failure != nil {
		return s.failure
	}
	s.opening.Store(nil)
	disk := s.disk.Load()
	err := transact(disk.writer, work)
	if isDiskFault(err) {
		s.failure = err
		disk.buryFailedCommit()
	}
	return err
}

// prepare makes sure that the disk has room and that a sound database is open on it.
func (s *Store) prepare() error {
	if damage := s.damage.Load(); damage != nil {
		if err := s.leaveDamagedFile(*damage); err != nil {
			return err
		}
	}
	dir := s.lock.Name()
	if err := probeRoom(dir); err != nil || s.disk.Load() != nil {
		return err
	}
	if s.salvaged {
		if _, err := replaceState(dir, s.standIn, damagedPrefix, time.Now(), nil); err != nil {
			return err
		}
		s.salvaged = false
	}
	if err := finishReplacing(dir); err != nil {
		return err
	}
	disk, err := connect(s.path)
	if err != nil {
		return err
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	s.disk.Store(disk)
	s.dropStandIn()
	return nil
}

// leaveDamagedFile goes over to a copy in memory of what can be read.
func (s *Store) leaveDamagedFile(damage error) error {
	saved, err := salvageVitals(s.path, damage, readSnapshot)
	if err != nil {
		return err
	}
	s.reading.Lock()
	if disk := s.disk.Swap(nil); disk != nil {
		_ = disk.close(true) // nothing more is wanted of it
	}
	s.dropStandIn()
	s.standIn, s.salvaged = saved.DB, true
	s.damage.Store(nil)
	s.reading.Unlock()
	s.onDamage(saved.snapshot.Damage)
	return nil
}

// read lends work a transaction, in which all its queries see the same commit.
// The log grows while one lasts, so work must not linger.
func (s *Store) read(work func(querier) error) error {
	return s.use(func(db *sql.DB) error { return viewing(db, work) })
}

func viewing(db *sql.DB, work func(querier) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // fails only if an error has ended it already
	return work(tx)
}

// use lends work the database for reading, and notes any damage that it meets.
func (s *Store) use(work func(*sql.DB) error) error {
	s.reading.RLock()
	defer s.reading.RUnlock()
	db := s.standIn
	if disk := s.disk.Load(); disk != nil {
		db = disk.reader
	}
	if db == nil {
		return s.explain(errClosed)
	}
	err := work(db)
	if isDamage(err) {
		s.damage.Store(new(err))
		return plain(err, "disk.part_damaged", s.path)
	}
	return s.explain(err)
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
		err = disk.close(s.damage.Load() != nil)
	}
	s.failure = errClosed
	return errors.Join(err, s.lock.Close())
}
