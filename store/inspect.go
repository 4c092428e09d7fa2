package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// What SQLite adds to a database's name for its log, and the log's index.
const (
	logSuffix   = "-wal"
	indexSuffix = "-shm"
)

// inspected is a database that has passed every check, and the state that it holds.
type inspected struct {
	*sql.DB
	snapshot *Snapshot // nil if there is no file yet
}

// inspectFolder is inspectOrSalvage for the state in a locked folder, which may have none yet.
func inspectFolder(dir string, read stateReader) (*inspected, error) {
	path, err := currentFile(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return inspectOrSalvage(path, read)
	}
	if hasLog(path) {
		return nil, fmt.Errorf("%w (it is missing, though its log is there)", ErrDamaged)
	}
	db, err := emptyDatabase()
	return &inspected{DB: db}, err
}

// inspect checks a database that nobody is writing, and gives it for reading in
// the current format. It writes nothing to the disk, and needs no room on it.
func inspect(path string, read stateReader) (*inspected, error) {
	db, err := openUntouched(path)
	if err != nil {
		return nil, asDamage(err)
	}
	version, err := formatVersion(db)
	if err == nil {
		err = checkPages(db)
	}
	if err == nil && version < currentFormat {
		old := db
		defer old.Close()
		if db, err = copyToMemory(old); err != nil {
			return nil, asDamage(err)
		}
	}
	if err == nil {
		err = checkColumns(db)
	}
	var snapshot *Snapshot
	if err == nil {
		snapshot, err = read(db)
	}
	if err != nil {
		_ = db.Close()
		return nil, asDamage(err)
	}
	return &inspected{db, snapshot}, nil
}

func hasLog(path string) bool {
	info, err := os.Stat(path + logSuffix)
	return err == nil && info.Size() > 0
}

// untouched gives a database's real path, and the options that read it without
// a write. With a log, it also needs the exclusive locking mode and keepLog.
func untouched(path string) (resolved, options string, err error) {
	if path, err = filepath.EvalSymlinks(path); err != nil { // the log lies beside the real file
		return "", "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", "", err
	case !info.Mode().IsRegular():
		return "", "", errors.New("it is not a file")
	case info.Size() == 0: // SQLite would take it as new, and delete its log
		return "", "", errors.New("the file is empty")
	case !hasLog(path):
		return path, "mode=ro&immutable=1", nil
	}
	// In exclusive mode the log's index is built in memory instead of in a file.
	// A read-only file cannot take that lock, hence the VFS without locks.
	return path, "mode=ro&vfs=unix-none", nil
}

func keepLog(db *sql.DB, schema string) error {
	return withDriver(db, func(conn *sqlite3.SQLiteConn) error {
		return conn.SetFileControlInt(schema, sqlite3.SQLITE_FCNTL_PERSIST_WAL, 1)
	})
}

func openUntouched(path string) (*sql.DB, error) {
	path, options, err := untouched(path)
	if err != nil {
		return nil, err
	}
	db, err := openFile(path, options+"&_locking_mode=EXCLUSIVE&"+smallCache)
	if err != nil {
		return nil, err
	}
	if err := keepLog(db, "main"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func checkPages(db *sql.DB) error { return verdict(db, "PRAGMA integrity_check(1)") }

// verdict gives the first complaint of an integrity check.
func verdict(db *sql.DB, check string) error {
	var first string
	if err := db.QueryRow(check).Scan(&first); err != nil {
		return err
	}
	if first != "ok" {
		return errors.New(strings.ReplaceAll(first, "\n", " "))
	}
	return nil
}

// checkColumns finds a table's definition changed into another valid one, which would fail each commit.
func checkColumns(db *sql.DB) error {
	const query = `SELECT concat_ws(' ', t.name, c.name, c.type, c."notnull", c.pk)
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`
	model, err := emptyDatabase()
	if err != nil {
		return err
	}
	defer model.Close()
	wanted, errModel := column[string](model, query)
	found, err := column[string](db, query)
	if err := errors.Join(errModel, err); err != nil {
		return err
	}
	for _, definition := range wanted {
		if !slices.Contains(found, definition) {
			return fmt.Errorf("it lacks the column %s", definition)
		}
	}
	return nil
}

func column[T any](db *sql.DB, query string) (values []T, err error) {
	err = eachRow(db, query, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		values = append(values, value)
		return err
	})
	return values, err
}

func emptyDatabase() (*sql.DB, error) {
	return inMemory(func(*sqlite3.SQLiteConn) error { return nil })
}

// copyToMemory gives a copy of source in the current format.
func copyToMemory(source *sql.DB) (*sql.DB, error) {
	return inMemory(func(to *sqlite3.SQLiteConn) error { return copyPages(to, source) })
}

// blankDatabase is in memory, and has no tables. It has one connection, since another would be another database.
func blankDatabase() (*sql.DB, error) { return openFile("/blank", "mode=memory") }

func inMemory(fill func(*sqlite3.SQLiteConn) error) (*sql.DB, error) {
	db, err := blankDatabase()
	if err != nil {
		return nil, err
	}
	if err = withDriver(db, fill); err == nil {
		err = upgrade(db)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func withDriver(db *sql.DB, use func(*sqlite3.SQLiteConn) error) error {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driver any) error { return use(driver.(*sqlite3.SQLiteConn)) })
}
