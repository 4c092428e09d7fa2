package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"syscall"

	"github.com/mattn/go-sqlite3"

	"github.com/tapwheel/tapwheel/words"
)

// ErrDamaged means a file cannot be trusted to hold what was committed.
var ErrDamaged = errors.New("the database is damaged")

var errClosed = errors.New("the database is closed")

func sqliteCode(err error) sqlite3.ErrNo {
	failure, _ := errors.AsType[sqlite3.Error](err)
	return failure.Code
}

func isDamage(err error) bool {
	code := sqliteCode(err)
	return errors.Is(err, ErrDamaged) || code == sqlite3.ErrCorrupt || code == sqlite3.ErrNotADB
}

// isDiskFault says whether err may go away with the file staying as it is.
func isDiskFault(err error) bool {
	switch sqliteCode(err) {
	case sqlite3.ErrFull, sqlite3.ErrReadonly, sqlite3.ErrIoErr, sqlite3.ErrCantOpen, sqlite3.ErrPerm, sqlite3.ErrBusy:
		return true
	}
	return errors.As(err, new(syscall.Errno))
}

// asDamage blames an error in reading on the file, unless the disk is to blame.
func asDamage(err error) error {
	if err == nil || isDiskFault(err) || errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer) || errors.Is(err, ErrForeign) {
		return err
	}
	return fmt.Errorf("%w (%.200s)", ErrDamaged, err.Error())
}

func (s *Store) explain(err error) error { return explain(s.path, err) }

// explain words an error about a state folder's database for its operator.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		errno = failure.SystemErrno
	}
	dir := filepath.Dir(path)
	switch {
	case isDamage(err):
		return plain(asDamage(err), "disk.damaged", path, asDamage(err), FileName)
	case sqliteCode(err) == sqlite3.ErrFull, errno == syscall.ENOSPC, errno == syscall.EDQUOT, errno == syscall.EFBIG:
		return plain(err, "disk.full", dir)
	case errno == syscall.EROFS:
		return plain(err, "disk.read_only", dir)
	case sqliteCode(err) == sqlite3.ErrReadonly, errno == syscall.EACCES:
		return plain(err, "disk.forbidden", dir)
	}
	return plain(err, "disk.failed", path, err)
}

// plainError gives one cause the same words, whichever call met it.
type plainError struct {
	said  words.Phrase
	cause error
}

func plain(cause error, kind words.Kind, args ...any) error {
	return plainError{words.Say(kind, args...), cause}
}

func (e plainError) Phrase() words.Phrase { return e.said }
func (e plainError) Error() string        { return e.said.String() }
func (e plainError) Unwrap() error        { return e.cause }
