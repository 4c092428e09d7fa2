package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// defaultInflight is Mosquitto's own limit on unacknowledged messages to a client.
const defaultInflight = 20

// roomy is the settings of a Mosquitto that drops nothing of a burst.
func roomy(inflight int) string {
	return fmt.Sprintf("max_queued_messages 200000\nmax_inflight_messages %d\n", inflight)
}

// setup is how one run differs from another.
type setup struct {
	withBackend bool
	site
	qos      byte
	offset   int    // of the site's zone
	broker   string // Mosquitto's settings; "" leaves its limits as they come
	embedded bool
	// perConnection spreads the devices over connections; with 0, one wildcard subscriber is all of them.
	perConnection int
	config        string // added to the gateway's
	env           []string
}

// rig is one run's own broker, devices and gateway.
type rig struct {
	setup
	program, peerProgram string
	dir, seed            string
	address, httpAddress string
	mosquitto, gateway   *process
	devices              *devices
	backend              *backend
	closers              []func()
}

// newRig starts Mosquitto and connects the devices, unless the broker is the gateway's own.
func (b *bench) newRig(s setup) (r *rig, err error) {
	r = &rig{setup: s, program: b.program, peerProgram: b.peerProgram(), seed: b.seeds[s.site], devices: newDevices(s.Devices)}
	if r.address, err = freeAddress(); err != nil {
		return nil, err
	}
	if r.dir, err = os.MkdirTemp(b.dir, "run"); err != nil || s.embedded {
		return r, err
	}
	if err = r.startMosquitto(); err == nil {
		err = r.connectDevices()
	}
	if err != nil {
		r.close()
	}
	return r, err
}

// quietRig gives a running gateway that has nothing left to do.
func (b *bench) quietRig(s setup) (*rig, error) {
	r, err := b.newRig(s)
	if err != nil {
		return nil, err
	}
	if err = r.startGateway(); err == nil {
		err = r.settle()
	}
	if err == nil && s.withBackend {
		r.backend, err = r.connectBackend()
	}
	if err != nil {
		r.close()
	}
	return r, err
}

// nightRig is quietRig for a seeded site whose hours are far off, with a back end.
func (b *bench) nightRig(s site) (*rig, error) {
	if err := b.seed(s); err != nil {
		return nil, err
	}
	return b.quietRig(setup{site: s, withBackend: true, broker: roomy(defaultInflight), offset: zoneOffset(night, time.Now())})
}

func (r *rig) close() {
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
	_ = os.RemoveAll(r.dir)
}

func (r *rig) start(cmd *exec.Cmd) (*process, error) {
	p, err := startProcess(cmd)
	if err == nil {
		r.closers = append(r.closers, p.kill)
	}
	return p, err
}

func mosquittoProgram() string {
	path, _ := exec.LookPath("mosquitto")
	return cmp.Or(path, "/usr/sbin/mosquitto")
}

func (r *rig) startMosquitto() (err error) {
	host, port, _ := strings.Cut(r.address, ":")
	// Under root, changing user would cancel the signal that ends it with the benchmark.
	text := fmt.Sprintf("%sset_tcp_nodelay true\nuser root\nallow_anonymous true\nlistener %s %s\n", r.broker, port, host)
	path := filepath.Join(r.dir, "mosquitto.conf")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	if r.mosquitto, err = r.start(exec.Command(mosquittoProgram(), "-c", path)); err != nil {
		return err
	}
	return r.mosquitto.awaitPort(r.address)
}

func (r *rig) stateDir() string { return filepath.Join(r.dir, "state") }

func (r *rig) startGateway() (err error) {
	if r.httpAddress, err = freeAddress(); err != nil {
		return err
	}
	local := fmt.Sprintf("url = %q", "mqtt://"+r.address)
	if r.embedded {
		local = fmt.Sprintf("listen = %q", r.address)
	}
	text := fmt.Sprintf("id = \"bench\"\ntimezone = %q\nstate_dir = \"state\"\n[local]\n%s\nqos = %d\n[http]\nlisten = %q\n%s",
		zoneName, local, r.qos, r.httpAddress, r.config)
	path := filepath.Join(r.dir, "config.toml")
	if err := cmp.Or(os.WriteFile(path, []byte(text), 0o600), writeZone(r.dir, r.offset), os.Mkdir(r.stateDir(), 0o700)); err != nil {
		return err
	}
	if r.seed != "" {
		for _, file := range databaseFiles(r.seed) {
			if err := copyFile(file, r.stateDir()); err != nil {
				return err
			}
		}
	}
	cmd := exec.Command(r.program, "run", "--config", path)
	cmd.Env = append(append(os.Environ(), "ZONEINFO="+r.dir), r.env...)
	if r.embedded {
		// The broker's store belongs in memory, as it is under systemd.
		scratch, err := os.MkdirTemp("/dev/shm", "tapwheel-bench-")
		if err != nil {
			return err
		}
		r.closers = append(r.closers, func() { _ = os.RemoveAll(scratch) })
		cmd.Env = append(cmd.Env, "RUNTIME_DIRECTORY="+scratch)
	}
	if r.gateway, err = r.start(cmd); err != nil || !r.embedded {
		return err
	}
	if err := r.gateway.awaitPort(r.address); err != nil {
		return err
	}
	return r.connectDevices()
}

// metrics is by name and labels, without "tapwheel_".
type metrics map[string]float64

func (r *rig) metrics() (metrics, error) {
	client := http.Client{Timeout: patience}
	response, err := client.Get("http://" + r.httpAddress + "/metrics")
	if err != nil {
		return nil, cmp.Or(r.gateway.ended(), err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	m := metrics{}
	for line := range strings.Lines(string(text)) {
		if line, ours := strings.CutPrefix(line, "tapwheel_"); ours {
			name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			m[name] = number(value)
		}
	}
	if _, has := m["devices_unconfirmed"]; !has && err == nil {
		err = fmt.Errorf("unexpected metrics: %.200s", text)
	}
	return m, err
}

func (r *rig) awaitMetrics(what string, holds func(metrics) bool) error {
	if err := r.gateway.awaitPort(r.httpAddress); err != nil {
		return err
	}
	// A reading takes a pass over every device, so a large site is read less often.
	return await(what, 5*time.Millisecond+time.Duration(r.Devices)*time.Microsecond/2, func() (bool, error) {
		m, err := r.metrics()
		return err == nil && holds(m), err
	})
}

// settle waits until every device has confirmed, and the statuses and history are out.
func (r *rig) settle() error {
	err := r.awaitMetrics("every device to confirm", func(m metrics) bool {
		return int(m[`devices{wanted="on"}`]+m[`devices{wanted="off"}`]) >= r.Devices && m["devices_unconfirmed"] == 0 &&
			m[`link_up{link="requests"}`] == 1
	})
	if err != nil {
		return err
	}
	activity := func() (written, cpu float64) {
		written, cpu = r.gateway.counter("io", "wchar"), r.gateway.cpuSeconds()
		if r.mosquitto != nil {
			cpu += r.mosquitto.cpuSeconds()
		}
		return written, cpu
	}
	return await("the gateway to fall quiet", 0, func() (bool, error) {
		writtenBefore, cpuBefore := activity()
		time.Sleep(400 * time.Millisecond)
		written, cpu := activity()
		return written-writtenBefore < 200 && cpu-cpuBefore < 0.015, r.gateway.ended()
	})
}
