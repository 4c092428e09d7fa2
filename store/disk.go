package store

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	// maxLog is the size at which the write-ahead log is folded into the
	// database, and to which it is cut back after a larger commit.
	maxLog   = 4 << 20
	pageSize = 4096
	// minRoom must be free before writes start or resume. Without it a nearly full
	// disk would take small commits and refuse large ones, and seem to come and go.
	minRoom = 256 << 10
	// fileMode lets the service's group read the database.
	fileMode = 0o640
	private  = 0o600
	// readers is how many reads go on at once.
	readers = 4
	// busyWait is how long one connection waits for another's lock.
	busyWait = 2 * time.Second
	// smallCache is for connections that scan, and so gain nothing by a larger one.
	smallCache = "_cache_size=-256"
)

// connections is a database open on a disk that takes writes.
type connections struct {
	writer, reader *sql.DB
	// file is for backups. It stays open, since closing it would drop SQLite's locks.
	file *os.File
}

// connect opens a database that has passed inspection, or creates one.
func connect(path string) (*connections, error) {
	if err := createIfMissing(path); err != nil {
		return nil, err
	}
	waits := fmt.Sprintf("_busy_timeout=%d&", busyWait.Milliseconds())
	writer, err := openFile(path, waits+"mode=rw&_synchronous=FULL&_txlock=immediate&_stmt_cache_size=32")
	if err != nil {
		return nil, err
	}
	reader, err := openFile(path, waits+"mode=ro&"+smallCache)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	c := &connections{writer: writer, reader: reader}
	if c.file, err = openResolved(path); err == nil {
		err = c.setUp()
	}
	if err != nil {
		_ = c.close(false)
		return nil, err
	}
	return c, nil
}

// openResolved follows links, since the log lies beside the real file.
func openResolved(path string) (*os.File, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

func (c *connections) setUp() error {
	// The driver ignores an option that it does not know, so read them back.
	var journal string
	var synchronous int
	if err := c.writer.QueryRow("PRAGMA journal_mode=WAL").Scan(&journal); err != nil {
		return err
	}
	if err := c.writer.QueryRow("PRAGMA synchronous").Scan(&synchronous); err != nil {
		return err
	}
	const full = 2
	if journal != "wal" || synchronous != full {
		return fmt.Errorf("got journal_mode=%s and synchronous=%d, not WAL and FULL; keep state_dir on a local disk", journal, synchronous)
	}
	limits := fmt.Sprintf("PRAGMA wal_autocheckpoint=%d; PRAGMA journal_size_limit=%d; PRAGMA temp_store=MEMORY", maxLog/pageSize, maxLog)
	if _, err := c.writer.Exec(limits); err != nil {
		return err
	}
	if err := upgrade(c.writer); err != nil {
		return err
	}
	// SQLite silently opens a file that it may not write as read-only, for good.
	if err := c.commitNothing(); err != nil {
		return err
	}
	c.reader.SetMaxOpenConns(readers)
	c.reader.SetMaxIdleConns(readers)
	return c.openReaders(readers)
}

// openReaders opens them all now, while the disk works.
func (c *connections) openReaders(count int) error {
	return viewing(c.reader, func(db querier) error {
		if _, err := formatVersion(db); err != nil || count == 1 {
			return err
		}
		return c.openReaders(count - 1)
	})
}

// commitNothing writes one page to the log, unchanged.
func (c *connections) commitNothing() error {
	_, err := c.writer.Exec(fmt.Sprintf("PRAGMA application_id=%d", applicationID))
	return err
}

// buryFailedCommit keeps a refused commit from coming back. One that failed
// only at its fsync is whole in the log, where recovery from a crash would find
// it. The next commit overwrites its first page, which takes no room and works
// even if that commit's fsync fails too.
func (c *connections) buryFailedCommit() {
	_ = c.commitNothing()
	_, _ = c.writer.Exec("PRAGMA wal_checkpoint(TRUNCATE)") // the log may be what fills the disk
}

// close folds the log into the database, unless that must stay untouched: only
// the last connection to close does the folding, and the reader cannot.
func (c *connections) close(untouched bool) error {
	if untouched {
		return errors.Join(c.writer.Close(), c.reader.Close(), c.file.Close())
	}
	return errors.Join(c.reader.Close(), c.writer.Close(), c.file.Close())
}

func probeRoom(dir string) error {
	probe, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return err
	}
	defer probe.Close()
	if err := os.Remove(probe.Name()); err != nil {
		return err
	}
	_, err = probe.Write(make([]byte, minRoom))
	return err
}

// createIfMissing makes a database appear whole, so an empty file is always damage.
func createIfMissing(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	db, err := emptyDatabase()
	if err != nil {
		return err
	}
	defer db.Close()
	return install(db, path, func(*os.File) error { return nil })
}

// install writes db to path as a gateway's database. prepare may amend the copy, and set its owner.
func install(db *sql.DB, path string, prepare func(*os.File) error) error {
	return writeWhole(path, nil, private, func(file *os.File) error {
		if err := copyToFile(db, file); err != nil {
			return err
		}
		return errors.Join(prepare(file), journalWAL.markOn(file), file.Chmod(fileMode))
	})
}

// WriteFile puts a file beside the database. Even after a power cut it is whole or absent.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	return writeWhole(path, content, private, func(file *os.File) error { return file.Chmod(mode) })
}

// WriteState is WriteFile for the state folder: the service can use the file even if root wrote it.
func WriteState(path string, content []byte, mode fs.FileMode) error {
	return writeWhole(path, content, private, func(file *os.File) error { return errors.Join(giveToFolderOwner(file), file.Chmod(mode)) })
}

// ReplaceFile is WriteFile for a person's own file, which keeps the permissions that it has.
func ReplaceFile(path string, content []byte) error {
	if old, err := os.Stat(path); err == nil {
		return WriteFile(path, content, old.Mode().Perm())
	}
	return writeWhole(path, content, 0o666, func(*os.File) error { return nil })
}

// writeWhole puts content at path, if finish accepts the written file, which starts
// with mode less the umask. Even after a power cut, path holds all of it or what it held before.
func writeWhole(path string, content []byte, mode fs.FileMode, finish func(*os.File) error) error {
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".tapwheel-partial-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		return err
	}
	if err := finish(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return renameDurably(file.Name(), path)
}

func renameDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
