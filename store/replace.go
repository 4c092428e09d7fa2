package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The new database is first written whole, as the name under which the old one
// will be kept plus ".incoming". From then on that file is the state, and
// whoever next holds the folder finishes the renames. So a crash leaves the old
// state or the new, and never a mix.
const (
	replacedPrefix = FileName + ".replaced-"
	damagedPrefix  = FileName + ".damaged-"
	incomingSuffix = ".incoming"
)

// replaceState makes a copy of db the state of a locked folder, once amend, unless nil, has changed it.
// It gives the path, made of prefix and now, at which it kept the old database, if there was one.
func replaceState(dir string, db *sql.DB, prefix string, now time.Time, amend func(*sql.DB) error) (kept string, err error) {
	if err := errors.Join(finishReplacing(dir), checkRoomFor(db, dir)); err != nil {
		return "", err
	}
	dated := filepath.Join(dir, prefix+now.UTC().Format("20060102T150405Z"))
	kept = dated
	for n := 2; anyPartExists(kept); n++ {
		kept = fmt.Sprintf("%s.%d", dated, n)
	}
	err = install(db, kept+incomingSuffix, func(file *os.File) (err error) {
		if amend != nil {
			err = inUnfinished(file, amend)
		}
		return errors.Join(err, giveToFolderOwner(file))
	})
	if err != nil {
		return "", err
	}
	if err := finishReplacing(dir); err != nil || !anyPartExists(kept) {
		return "", err
	}
	return kept, nil
}

// checkRoomFor spares a nearly full card from being filled by each new attempt.
func checkRoomFor(db *sql.DB, dir string) error {
	var size uint64
	var disk unix.Statfs_t
	if err := errors.Join(db.QueryRow("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&size), unix.Statfs(dir, &disk)); err != nil {
		return err
	}
	if disk.Blocks > 0 && disk.Bfree*uint64(disk.Bsize) < size {
		return unix.ENOSPC
	}
	return nil
}

// giveToFolderOwner lets the service use a file that root has restored.
func giveToFolderOwner(file *os.File) error {
	folder, err := os.Stat(filepath.Dir(file.Name()))
	if err != nil {
		return err
	}
	if owner := folder.Sys().(*syscall.Stat_t); int(owner.Uid) != os.Geteuid() {
		return file.Chown(int(owner.Uid), int(owner.Gid))
	}
	return nil
}

func anyPartExists(database string) bool {
	_, errFile := os.Lstat(database)
	_, errLog := os.Lstat(database + logSuffix)
	return errFile == nil || errLog == nil
}

// currentFile gives the path of the database that holds a folder's state.
func currentFile(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, FileName+".") && strings.HasSuffix(name, incomingSuffix) {
			return filepath.Join(dir, name), nil
		}
	}
	return filepath.Join(dir, FileName), err
}

// finishReplacing puts an incoming database in place, if there is one. It can be
// run again from any point.
func finishReplacing(dir string) error {
	incoming, err := currentFile(dir)
	kept, pending := strings.CutSuffix(incoming, incomingSuffix)
	if err != nil || !pending {
		return err
	}
	path := filepath.Join(dir, FileName)
	for _, suffix := range []string{"", logSuffix, indexSuffix} {
		if err := renameDurably(path+suffix, kept+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return renameDurably(incoming, path)
}
