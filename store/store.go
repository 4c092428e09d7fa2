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

	_ "github.com/mattn/go-sqlite3" // registers the driver
	"golang.org/x/sys/unix"
)

// FileName is the database's name inside the state folder.
const FileName = "tapwheel.db"

// ErrInUse means another gateway has the state folder.
var ErrInUse = errors.New("another tapwheel is running on this state folder; stop it, or give this one its own state_dir")

// Store is an open database, and the exclusive right to its folder.
type Store struct {
	path string
	lock *os.File
	db   *sql.DB // one connection: the only writer
}

// Open locks dir, creating it if needed, and brings its database up to date.
func Open(dir string) (*Store, error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{path: filepath.Join(lock.Name(), FileName), lock: lock}
	if err := s.connect(); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return s, nil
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

func (s *Store) connect() (err error) {
	s.db, err = openFile(s.path, "_synchronous=FULL&_busy_timeout=2000&_txlock=immediate")
	if err != nil {
		return err
	}
	// The version comes first, so that a file which is refused is not touched.
	version, err := formatVersion(s.db)
	if err != nil {
		return err
	}
	// The driver ignores an option that it does not know, so read them back.
	var journal string
	var synchronous int
	if err := s.db.QueryRow("PRAGMA journal_mode=WAL").Scan(&journal); err != nil {
		return err
	}
	if err := s.db.QueryRow("PRAGMA synchronous").Scan(&synchronous); err != nil {
		return err
	}
	const full = 2
	if journal != "wal" || synchronous != full {
		return fmt.Errorf("got journal_mode=%s and synchronous=%d, not WAL and FULL; keep state_dir on a local disk", journal, synchronous)
	}
	return migrate(s.db, version)
}

// Close closes the database and frees the folder.
func (s *Store) Close() error {
	var err error
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.lock.Close())
}
