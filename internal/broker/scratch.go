package broker

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// scratch is the private folder that the server needs, although its store is in
// memory. It is locked while in use, so that a second start cannot wipe it.
type scratch struct{ folder *os.File }

func claimScratch(stateDir string) (*scratch, error) {
	path, err := scratchPath(stateDir)
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, fmt.Errorf("%w; remove it", err)
	}
	s := &scratch{folder}
	if err := s.lockAndWipe(); err != nil {
		folder.Close()
		return nil, err
	}
	return s, nil
}

func scratchPath(stateDir string) (string, error) {
	identity := rand.Text()
	if stateDir != "" {
		var err error
		if identity, err = filepath.Abs(stateDir); err != nil {
			return "", err
		}
	}
	sum := sha256.Sum256([]byte(identity))
	return filepath.Join(scratchParent(), fmt.Sprintf("tapwheel-broker-%d-%x", os.Geteuid(), sum[:8])), nil
}

func scratchParent() string {
	if runtime := filepath.SplitList(os.Getenv("RUNTIME_DIRECTORY")); len(runtime) > 0 {
		return runtime[0]
	}
	if unix.Access("/dev/shm", unix.W_OK) == nil {
		return "/dev/shm"
	}
	return os.TempDir()
}

func (s *scratch) lockAndWipe() error {
	info, err := s.folder.Stat()
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s is not private to this user; remove it", s.folder.Name())
	}
	if err := unix.Flock(int(s.folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return fmt.Errorf("another gateway is running on this state folder (%w); stop it, or set another state_dir", err)
	}
	return os.RemoveAll(s.path())
}

func (s *scratch) path() string { return filepath.Join(s.folder.Name(), "store") }

func (s *scratch) release() {
	_ = os.RemoveAll(s.folder.Name()) // the next start wipes whatever is left
	s.folder.Close()
}
