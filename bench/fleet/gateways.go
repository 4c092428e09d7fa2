package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/internal/control"
	statuses "github.com/tapwheel/tapwheel/internal/fleet"
)

const gatewayConfig = `id = %[1]q
timezone = "UTC"
state_dir = %[1]q
[local]
url = %[2]q
[cloud]
url = ["%[3]s"]
[http]
listen = ""
`

// startGateways gives each node a third of them, and each the other nodes to fall back on.
func (r *run) startGateways() error {
	for g := range r.gateways {
		text := fmt.Sprintf(gatewayConfig, gatewayID(g), r.dispensers.url, strings.Join(r.cluster.urlsFrom(g), `", "`))
		if _, err := r.start(gatewayID(g)+".toml", text, r.path("tapwheel"), "run", "--config"); err != nil {
			return err
		}
	}
	return eventually("every gateway to be online", time.Second, func() error { return r.checkOnline(0) })
}

// checkOnline runs "tapwheel fleet", which must list every gateway as online
// with so many devices.
func (r *run) checkOnline(devices int) error {
	output, err := exec.Command(r.path("tapwheel"), "fleet", "--json", "--config", r.path(gatewayID(0)+".toml")).CombinedOutput()
	var listed []statuses.Gateway
	if err != nil || json.Unmarshal(output, &listed) != nil {
		return fmt.Errorf("tapwheel fleet printed %q", output)
	}
	var wrong []string
	for g := range r.gateways {
		if !slices.ContainsFunc(listed, func(s statuses.Gateway) bool {
			return s.ID == gatewayID(g) && s.Devices != nil && *s.Online && *s.Devices == devices
		}) {
			wrong = append(wrong, gatewayID(g))
		}
	}
	if wrong != nil {
		return fmt.Errorf("tapwheel fleet does not show %v online with %d devices", wrong, devices)
	}
	return nil
}

// socket reaches a gateway without the cluster or the back end.
func (r *run) socket(g int) control.Client { return control.Client{StateDir: r.path(gatewayID(g))} }

// onRevision lists a gateway's devices that have the revision, unmodified.
func (r *run) onRevision(g, revision int) (ids []string, err error) {
	status, err := r.socket(g).Status(context.Background())
	for _, d := range status.Devices {
		if d.Revision != nil && *d.Revision == int64(revision) && !d.Modified {
			ids = append(ids, string(d.Device))
		}
	}
	return ids, err
}

// countCurrent counts the devices that have both the revision and its windows.
func (r *run) countCurrent(revision int) (count int, err error) {
	for g := range r.gateways {
		ids, err := r.onRevision(g, revision)
		if err != nil {
			return 0, err
		}
		for d := range r.devices {
			if !slices.Contains(ids, deviceID(d)) {
				continue
			}
			windows, err := r.storedWindows(g, d)
			if err != nil {
				return 0, err
			}
			if slices.Equal(times(windows), times(r.windows(d, revision))) {
				count++
			}
		}
	}
	return count, nil
}

func (r *run) storedWindows(g, d int) ([]window, error) {
	stored, err := r.socket(g).Schedule(context.Background(), deviceID(d))
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	var schedule struct{ Windows []window }
	err = json.Unmarshal(text, &schedule)
	return schedule.Windows, err
}

// times spells windows one way, as the gateway leaves out seconds that are 0.
func times(windows []window) (all []string) {
	full := func(clock string) string { return strings.Replace((clock + ":00")[:8], "24:00:00", "00:00:00", 1) }
	for _, w := range windows {
		all = append(all, full(w.On)+"-"+full(w.Off))
	}
	slices.Sort(all)
	return all
}
