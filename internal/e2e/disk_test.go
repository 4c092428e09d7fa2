package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// smallDisk is a 2 MiB tmpfs on a box's state folder, in a mount namespace of its own.
type smallDisk struct {
	*box
	holder int // the process that keeps the namespace alive
	state  string
}

func mountSmallDisk(b *box) *smallDisk {
	state := filepath.Join(b.dir, "state")
	b.must(os.Mkdir(state, 0o750))
	holder := exec.Command("unshare", "-Urm", "sh", "-c", `command -v nsenter >/dev/null && mount -t tmpfs -o size=2m small "$0" && echo mounted && exec cat`, state)
	hold, err := holder.StdinPipe()
	b.must(err)
	said, err := holder.StdoutPipe()
	b.must(err)
	if err := holder.Start(); err != nil {
		mqtttest.Lacks(b.t, "no private mounts here: "+err.Error())
	}
	b.t.Cleanup(func() { _, _ = hold.Close(), holder.Wait() })
	if !bufio.NewScanner(said).Scan() {
		mqtttest.Lacks(b.t, "no private mounts here")
	}
	return &smallDisk{b, holder.Process.Pid, state}
}

// inside moves a command into the namespace.
func (d *smallDisk) inside(cmd *exec.Cmd) *exec.Cmd {
	entered := exec.Command("nsenter", append([]string{"-t", fmt.Sprint(d.holder), "-U", "-m", "--preserve-credentials"}, cmd.Args...)...)
	entered.Env = cmd.Env
	return entered
}

func (d *smallDisk) run(cmd *exec.Cmd) string {
	d.t.Helper()
	text, err := d.inside(cmd).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%v: %v\n%s", cmd.Args, err, text)
	}
	return string(text)
}

func (d *smallDisk) cli(args ...string) string { return d.run(d.command(args...)) }

func (d *smallDisk) start() {
	d.process, d.output = d.inside(d.command("run")), &output{grew: make(chan struct{}, 1)}
	d.process.Stdout, d.process.Stderr = d.output, d.output
	d.must(d.process.Start())
	d.awaitOutput(prefix + "/request/schedule")
}

func (d *smallDisk) filler() string { return fmt.Sprintf("/proc/%d/root%s/filler", d.holder, d.state) }

func (d *smallDisk) fill() {
	if err := os.WriteFile(d.filler(), make([]byte, 4<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
		d.t.Fatalf("filling the disk: %v", err)
	}
}

func (d *smallDisk) free() { d.must(os.Remove(d.filler())) }

func (d *smallDisk) remount(mode string) {
	d.run(exec.Command("mount", "-o", "remount,bind,"+mode, d.state))
}

func hasStorageAlert(t *testing.T, cli func(...string) string) bool {
	alerts := decode[control.Status](t, cli("status", "--json")).Gateway.Alerts
	return slices.ContainsFunc(alerts, func(a api.Alert) bool { return a.Kind == "storage" })
}

// outlastDiskFault checks a gateway whose disk has failed for the given cause, and then is mended.
func outlastDiskFault(t *testing.T, backEnd *backEnd, cli func(...string) string, cause string, meanwhile, mend func()) {
	t.Helper()
	reply := backEnd.ask("schedule", alwaysOn("refused"))
	if reply.OK || reply.Error.Code != api.CodeUnavailable || !strings.Contains(reply.Error.Error(), cause) {
		t.Fatalf("got %+v, want unavailable because the disk %s", reply, cause)
	}
	if !hasStorageAlert(t, cli) {
		t.Error("no storage alert")
	}
	meanwhile()
	file := filepath.Join(t.TempDir(), "backup.db")
	cli("backup", file)

	mend()
	backEnd.apply("schedule", alwaysOn("accepted"))
	if hasStorageAlert(t, cli) {
		t.Error("the storage alert outlasted its cause")
	}
	if status := cli("status"); strings.Contains(status, "refused") || !strings.Contains(status, "accepted") {
		t.Errorf("want the accepted device and not the refused one:\n%s", status)
	}
}

// switchThroughFullDisk has an edge fall due while the disk is full.
func switchThroughFullDisk(t *testing.T, brokerURL string, cli func(...string) string, fill, free func()) {
	backEnd, lobby := connectBackEnd(t, brokerURL), connectDispenser(t, brokerURL, "lobby")
	on := time.Now().UTC().Add(3 * time.Second)
	backEnd.apply("schedule", fmt.Sprintf(`{"device":"lobby","windows":[{"days":"daily","on":%q,"off":%q}]}`,
		on.Format(time.TimeOnly), on.Add(time.Hour).Format(time.TimeOnly)))
	fill()
	outlastDiskFault(t, backEnd, cli, "is full", func() { lobby.await(devices.On) }, free)
}

func TestSwitchingOutlastsAFullDisk(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		d := mountSmallDisk(b)
		d.start()
		switchThroughFullDisk(t, b.brokerURL, d.cli, d.fill, d.free)
	})
}

// A limit on the size of files stands in for a full disk where mounts are not allowed.
func TestSwitchingOutlastsAFileSizeLimit(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	b.start()
	pid := b.process.Process.Pid
	var usual unix.Rlimit
	b.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	switchThroughFullDisk(t, b.brokerURL, b.cli,
		func() { b.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil)) },
		func() { b.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil)) })
}

func TestGatewayStartsOnADiskThatTakesNoWrites(t *testing.T) {
	t.Parallel()
	for ending, end := range map[string]func(*box){"killed": (*box).kill, "stopped": (*box).stop} {
		for cause, fault := range map[string]struct{ begin, mend func(*smallDisk) }{
			"is full":      {(*smallDisk).fill, (*smallDisk).free},
			"is read-only": {func(d *smallDisk) { d.remount("ro") }, func(d *smallDisk) { d.remount("rw") }},
		} {
			t.Run(ending+" and "+cause, func(t *testing.T) {
				t.Parallel()
				d := mountSmallDisk(embeddedBox(t))
				d.start()
				d.cli("set", d.write("lobby.json", alwaysOn("lobby")))
				end(d.box)
				fault.begin(d)
				d.start()
				lobby := connectDispenser(t, d.brokerURL, "lobby")
				outlastDiskFault(t, connectBackEnd(t, d.brokerURL), d.cli, cause,
					func() { lobby.client.Publish(lobby.topic+"/state", "off"); lobby.await(devices.On) },
					func() { fault.mend(d) })
			})
		}
	}
}

func TestGatewayRunsWithoutItsSocketAndOpensItLater(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	b.env = []string{"RUNTIME_DIRECTORY="}
	obstacle := filepath.Join(b.dir, "state", "control.sock")
	b.must(os.MkdirAll(filepath.Join(obstacle, "x"), 0o750))
	b.start()
	connectBackEnd(t, b.brokerURL).apply("schedule", alwaysOn("lobby"))
	b.must(os.RemoveAll(obstacle))
	b.awaitOutput("alert cleared: the command line")
	b.cli("get", "lobby")
}

func TestGatewaySwitchesPastDamagedHistory(t *testing.T) {
	t.Parallel()
	const note, pageSize = "only in the history", 4096
	for disk, fault := range map[string]struct{ begin, mend func(*smallDisk) }{
		"sound":     {func(*smallDisk) {}, func(*smallDisk) {}},
		"full":      {(*smallDisk).fill, (*smallDisk).free},
		"read-only": {func(d *smallDisk) { d.remount("ro") }, func(d *smallDisk) { d.remount("rw") }},
	} {
		t.Run(disk, func(t *testing.T) {
			t.Parallel()
			d := mountSmallDisk(mosquittoBox(t))
			d.start()
			back := connectBackEnd(t, d.brokerURL)
			back.apply("schedule", alwaysOn("lobby"))
			back.apply("lock", `{"device":"lobby","locked":false,"note":"`+note+`","expires":"`+time.Now().Add(time.Hour).Format(time.RFC3339)+`"}`)
			d.stop()
			path := filepath.Join(filepath.Dir(d.filler()), "tapwheel.db")
			file, err := os.ReadFile(path)
			d.must(err)
			file[bytes.Index(file, []byte(note))/pageSize*pageSize] = 0xff
			d.must(os.WriteFile(path, file, 0o600))

			fault.begin(d)
			lobby := connectDispenser(t, d.brokerURL, "lobby")
			d.start()
			lobby.await(devices.On)
			fault.mend(d)
			d.cli("off", "lobby")
			lobby.await(devices.Off)
			if kept, _ := filepath.Glob(path + ".damaged-*"); len(kept) == 0 || !hasStorageAlert(t, d.cli) {
				t.Errorf("want a storage alert, and the damaged file kept; it is at %v", kept)
			}
		})
	}
}
