// Package demo runs a throwaway gateway with simulated dispensers.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/daemon"
	"github.com/tapwheel/tapwheel/internal/simdevice"
	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/internal/web"
	"github.com/tapwheel/tapwheel/schedule"
)

// A cycling dispenser is on for half of every cycle. A schedule holds a few
// minutes of cycles, and is then replaced.
const (
	cycle          = 8 * time.Second
	cyclesAtATime  = 40
	betweenDevices = 500 * time.Millisecond
)

// Run runs the demo until ctx ends, and tells out what the dispensers do. Of
// the configuration it takes only the id, the zone and the ports.
func Run(ctx context.Context, o daemon.Options, out io.Writer) error {
	dir, err := os.MkdirTemp("", "tapwheel-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if o.Config, err = throwawayConfig(dir, o.Config); err != nil {
		return err
	}
	today := schedule.DateOf(time.Now(), o.Config.Zone)
	if err := storePast(dir, today); err != nil {
		return err
	}

	var tasks sync.WaitGroup
	defer tasks.Wait()
	o.Started = func(r daemon.Running) {
		fmt.Fprintf(out, "Simulated dispensers are on %s. In another terminal, try:\n  tapwheel status --config %s\n", r.BrokerURL, o.Config.Path)
		if token, err := web.ReadToken(dir); err == nil && r.ConsoleURL != "" {
			fmt.Fprintf(out, "Or open the console:\n  %s/signin#token=%s\n", r.ConsoleURL, token)
		}
		for _, d := range dispensers {
			plug := d.plug(cmp.Or(d.topic, o.Config.Topics().Device(d.id))).SetClock(time.Now())
			device := simdevice.NewDevice(plug, func(on bool) {
				fmt.Fprintf(out, "%s  %-8s  %-11s  switched %s\n", time.Now().In(o.Config.Zone).Format("15:04:05.000"), d.id, d.profile, devices.StateOf(on))
			})
			tasks.Go(func() { device.Run(ctx, r.BrokerURL) })
			tasks.Go(func() { keepTime(ctx, device) })
		}
		tasks.Go(func() {
			if reply := <-r.Gateway.Submit(registration(today)); !reply.OK {
				fmt.Fprintf(out, "The dispensers could not be added: %v\n", reply.Error)
				return
			}
			keepBusy(ctx, r.Gateway, o.Config.Zone)
		})
	}
	return daemon.Run(ctx, o)
}

// throwawayConfig is a file, so that other commands can be pointed at the demo.
func throwawayConfig(dir string, base *config.Config) (*config.Config, error) {
	text := fmt.Sprintf("id = %q\nstate_dir = \".\"\n", base.ID)
	if base.Zone != time.Local {
		text += fmt.Sprintf("timezone = %q\n", base.Zone)
	}
	text += fmt.Sprintf("[local]\nlisten = %q\n[http]\nlisten = %q\n", freeLoopback(base.Local.Listen), freeLoopback(base.HTTP.Listen))
	path := filepath.Join(dir, "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return config.Load(path)
}

// freeLoopback keeps an address's port if that is free, and else leaves the choice open.
func freeLoopback(address string) string {
	_, port, _ := net.SplitHostPort(address)
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		return "127.0.0.1:0"
	}
	defer listener.Close()
	return listener.Addr().String()
}

func keepBusy(ctx context.Context, g *gateway.Gateway, zone *time.Location) {
	for ctx.Err() == nil {
		start := time.Now().In(zone).Add(2 * time.Second)
		request := api.Request{Verb: api.VerbSchedule}
		for i, d := range cycling {
			request.Changes = append(request.Changes, api.SetSchedule{Device: d.id, Schedule: cycles(start.Add(time.Duration(i) * betweenDevices))})
		}
		g.Submit(request)
		_ = wake.Sleep(ctx, cyclesAtATime*cycle, nil)
	}
}

func cycles(start time.Time) schedule.Schedule {
	s := schedule.Schedule{Enabled: true, Apply: schedule.ApplyNow}
	for on := start; len(s.Windows) < cyclesAtATime; on = on.Add(cycle) {
		s.Windows = append(s.Windows, schedule.Window{Days: 1 << on.Weekday(), On: schedule.TimeOfDayOf(on), Off: schedule.TimeOfDayOf(on.Add(cycle / 2))})
	}
	return s
}
