package people

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// FileName is the file's name inside the state folder.
const FileName = "people.json"

const (
	lockName = "people.lock"
	fileMode = 0o640
)

// Registry is the people of one state folder. It is safe for concurrent use,
// also by several processes: each call sees what the others have stored.
type Registry struct {
	dir string

	mu    sync.Mutex
	state state
	// read is the file that state came from, or nil.
	read fs.FileInfo
	// unsaved are the edits that are in force although the disk has not taken them. Each can be repeated.
	unsaved []func(*state)
	// retried is when the disk was last offered them again.
	retried time.Time
}

// Open reads and writes nothing yet.
func Open(stateDir string) *Registry { return &Registry{dir: stateDir} }

func (r *Registry) path() string { return filepath.Join(r.dir, FileName) }

// refresh brings state up to date. A file that cannot be read lets nobody in.
func (r *Registry) refresh() error {
	info, err := os.Stat(r.path())
	if err == nil && r.read != nil && os.SameFile(info, r.read) && info.ModTime().Equal(r.read.ModTime()) {
		return nil
	}
	stored, err := readState(r.path())
	if r.state, r.read = stored.clone(), info; err != nil {
		r.read = nil
	}
	for _, edit := range r.unsaved {
		edit(&r.state)
	}
	return err
}

func readState(path string) (stored state, err error) {
	content, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return state{}, nil
	case err != nil:
		return state{}, words.Say("people.unreadable", err)
	}
	if err := json.Unmarshal(bom.Decode(content), &stored); err != nil {
		return state{}, words.Say("people.damaged", path)
	}
	return stored, nil
}

// change makes an edit only if it can be stored.
func (r *Registry) change(edit func(*state) error) error {
	lock, err := r.lock()
	if err != nil {
		return words.Say("people.unwritable", err)
	}
	defer lock.Close()
	r.read = nil
	if err := r.refresh(); err != nil {
		return err
	}
	next := r.state.clone()
	if err := edit(&next); err != nil {
		return err
	}
	content, _ := json.Marshal(next) // it holds only texts and times
	if err := store.WriteState(r.path(), content, fileMode); err != nil {
		return words.Say("people.unwritable", err)
	}
	r.read, r.unsaved = nil, nil
	return nil
}

// insist makes an edit even if it cannot be stored yet.
func (r *Registry) insist(edit func(*state)) error {
	r.read, r.unsaved = nil, append(r.unsaved, edit)
	return r.save()
}

func (r *Registry) save() error { return r.change(func(*state) error { return nil }) }

// lock keeps other processes from writing until the file is closed.
func (r *Registry) lock() (*os.File, error) {
	if err := os.MkdirAll(r.dir, 0o750); err != nil {
		return nil, err
	}
	// Whoever makes it, all who can enter the folder can open it.
	file, err := os.OpenFile(filepath.Join(r.dir, lockName), os.O_RDONLY|os.O_CREATE|unix.O_NOFOLLOW, 0o444)
	if err != nil {
		return nil, err
	}
	_ = file.Chmod(0o444) // undoes the umask, and fails only if the file is another user's
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
