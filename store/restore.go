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
)

// A restore first writes "tapwheel.db.replaced-DATE.incoming", whole. From then
// on that file is the state, and whoever next holds the folder finishes the
// renames. So a crash leaves the old state or the new, and never a mix.
const (
	keptPrefix     = FileName + ".replaced-"
	incomingSuffix = ".incoming"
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
	result.Kept, err = replaceState(lock.Name(), db, now)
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

func replaceState(dir string, db *sql.DB, now time.Time) (kept string, err error) {
	if err := finishRestore(dir); err != nil {
		return "", err
	}
	dated := filepath.Join(dir, keptPrefix+now.UTC().Format("20060102T150405Z"))
	kept = dated
	for n := 2; anyPartExists(kept); n++ {
		kept = fmt.Sprintf("%s.%d", dated, n)
	}
	if err := install(db, kept+incomingSuffix, giveToFolderOwner); err != nil {
		return "", err
	}
	if err := finishRestore(dir); err != nil || !anyPartExists(kept) {
		return "", err
	}
	return kept, nil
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
		if name := entry.Name(); strings.HasPrefix(name, keptPrefix) && strings.HasSuffix(name, incomingSuffix) {
			return filepath.Join(dir, name), nil
		}
	}
	return filepath.Join(dir, FileName), err
}

// finishRestore puts an incoming database in place, if there is one. It can be
// run again from any point.
func finishRestore(dir string) error {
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
