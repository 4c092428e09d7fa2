package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/internal/config"
)

// HostOf gives the installed system for its own configuration, or for "". For
// any other file, all that setup writes goes beside it, and no service is touched.
func HostOf(configFile string) (Host, error) {
	path, err := filepath.Abs(cmp.Or(configFile, config.SystemFile()))
	if err != nil || path != config.SystemFile() {
		return Host{ConfigFile: path, MosquittoDir: filepath.Join(filepath.Dir(path), "mosquitto"), Now: time.Now()}, err
	}
	if _, err := user.LookupGroup("tapwheel"); err != nil {
		return Host{}, errors.New("tapwheel is not installed as a service; install the package, or give --config FILE to set up a folder of your own")
	}
	if os.Geteuid() != 0 {
		return Host{}, errors.New("setup writes to /etc and restarts services; run it with sudo")
	}
	return Host{ConfigFile: path, MosquittoDir: "/etc/mosquitto", Systemctl: systemctl, Own: own, Now: time.Now()}, nil
}

// CheckInstalled reports a program that the plan needs and the system lacks.
func (p *Plan) CheckInstalled() error {
	if p.choices.Broker == Mosquitto && p.systemctl([]string{"cat", "mosquitto"}) != nil {
		return errors.New("this box has no Mosquitto; free its port, install it, and run setup again:\n  sudo systemctl stop tapwheel && sudo apt install mosquitto\nor give --broker embedded")
	}
	return nil
}

func systemctl(args ...string) error {
	cmd := exec.Command("systemctl", args...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

func own(path, userName, groupName string) error {
	u, err := user.Lookup(userName)
	if err != nil {
		return err
	}
	g, err := user.LookupGroup(groupName)
	if err != nil {
		return err
	}
	uid, errUser := strconv.Atoi(u.Uid)
	gid, errGroup := strconv.Atoi(g.Gid)
	if err := errors.Join(errUser, errGroup); err != nil {
		return err
	}
	return os.Chown(path, uid, gid)
}
