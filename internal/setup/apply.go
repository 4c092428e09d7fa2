package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tapwheel/tapwheel/store"
)

// owner says who may read a file.
type owner struct {
	user, group string
	mode        fs.FileMode
}

var (
	tapwheelGroup = owner{"root", "tapwheel", 0o640}
	mosquittoUser = owner{"mosquitto", "mosquitto", 0o600}
	// mosquittoGroup is for settings, which root reads at the start, so the broker must not be able to change them.
	mosquittoGroup = owner{"root", "mosquitto", 0o640}
)

type file struct {
	path, text string
	owner      owner // tapwheelGroup unless set
	// foreign says that whatever is there now is not setup's, so replacing it needs a yes.
	foreign bool
	// copied keeps what is there now under another name.
	copied bool
	old    string
}

// readIfAny takes a missing file for an empty one.
func readIfAny(path string) (string, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}

// write adds a file to the plan.
func (p *Plan) write(f file) (err error) {
	if target, err := filepath.EvalSymlinks(f.path); err == nil {
		f.path = target
	}
	if f.old, err = readIfAny(f.path); err != nil {
		return err
	}
	if changes := f.old != "" && f.old != f.text; changes && (f.foreign || f.copied) {
		kept := f.path + p.host.Now.Format(".before-20060102-150405")
		if f.foreign {
			p.askf("change %s, keeping a copy as %s", f.path, filepath.Base(kept))
		}
		p.files = append(p.files, file{path: kept, text: f.old, owner: f.owner})
	}
	p.files = append(p.files, f)
	return nil
}

// Apply writes the files and restarts the services. If that fails, it puts back the files, and the gateway as it was.
func (p *Plan) Apply() error {
	err := p.writeFiles()
	if err == nil {
		if err = p.restart(); err == nil {
			return nil
		}
	}
	if failure := p.undo(); failure != nil {
		return fmt.Errorf("%w\nand going back failed too: %w", err, failure)
	}
	return fmt.Errorf("%w\nevery file is as it was before", err)
}

func (p *Plan) writeFiles() error {
	for _, f := range p.files {
		if err := p.put(f, f.text, f.old != f.text); err != nil {
			return err
		}
	}
	return p.Config.CheckFiles()
}

// put sets the owner even of a file that has not changed, as an earlier run may have stopped short of that.
func (p *Plan) put(f file, text string, changed bool) error {
	o := cmp.Or(f.owner, tapwheelGroup)
	if p.host.Systemctl == nil {
		o.mode &= 0o700 // the caller's group is not known to be trusted
	}
	if changed {
		if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
			return err
		}
		if err := store.WriteFile(f.path, []byte(text), o.mode); err != nil {
			return err
		}
	}
	if p.host.Systemctl == nil {
		return nil
	}
	return p.host.Own(f.path, o.user, o.group)
}

func (p *Plan) restart() error {
	if p.choices.Broker != Mosquitto {
		return p.systemctl([]string{"restart", "tapwheel"})
	}
	// The gateway goes first, as its embedded broker may hold the port.
	return p.systemctl([]string{"stop", "tapwheel"}, []string{"reset-failed", "mosquitto"}, []string{"restart", "mosquitto"},
		[]string{"start", "tapwheel"}, []string{"enable", "--quiet", "mosquitto"})
}

func (p *Plan) undo() (err error) {
	for _, f := range slices.Backward(p.files) {
		switch now, _ := readIfAny(f.path); {
		case now != f.text || f.old == f.text: // it was not written
		case f.old == "":
			err = errors.Join(err, os.Remove(f.path))
		default:
			err = errors.Join(err, p.put(f, f.old, true))
		}
	}
	switch {
	case p.choices.Broker != Mosquitto:
	case p.before.Local.Listen != "":
		err = errors.Join(err, p.systemctl([]string{"stop", "mosquitto"}))
	default:
		err = errors.Join(err, p.systemctl([]string{"reset-failed", "mosquitto"}, []string{"restart", "mosquitto"}))
	}
	return errors.Join(err, p.systemctl([]string{"restart", "tapwheel"}))
}

func (p *Plan) systemctl(commands ...[]string) error {
	if p.host.Systemctl == nil {
		return nil
	}
	for _, args := range commands {
		// reset-failed only lifts a limit on starts, and fails for a unit that has never run.
		if err := p.host.Systemctl(args...); err != nil && args[0] != "reset-failed" {
			return err
		}
	}
	return nil
}
