// Package daemon starts the parts of a gateway, joins them, and stops them in order.
package daemon

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/homeassistant"
	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/store"
)

// The heap's growth between collections, in percent. A running box has processor
// time to spare and little memory, but a start is in a hurry.
const (
	gcWhileLoading = 100
	gcWhileRunning = 20
)

func collectGarbageAt(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// Options says what to run.
type Options struct {
	Config  *config.Config
	Version string
	Log     *slog.Logger
	// Hangups, if set, asks for the configuration to be read again.
	Hangups <-chan os.Signal
	// Started, if set, is called once the gateway is ready, and must not block.
	Started func(Running)
}

// Running is a gateway that has started.
type Running struct {
	Gateway *gateway.Gateway
	// BrokerURL is the devices' broker.
	BrokerURL string
	// ConsoleURL is "" if HTTP is off, or its port was busy.
	ConsoleURL string
}

// daemon is what the parts of a running gateway share.
type daemon struct {
	Options // its Config is that of the start
	gateway *gateway.Gateway
	links   brokers

	current   atomic.Pointer[config.Config]
	reloading sync.Mutex
	reloaded  chan struct{} // tells the notifier that current is another
}

// Run runs a gateway until ctx ends. Stopping switches nothing.
func Run(ctx context.Context, o Options) error {
	cfg := o.Config
	collectGarbageAt(gcWhileLoading)
	db, err := store.Open(cfg.StateDir)
	if err != nil {
		return err
	}
	defer db.Close()

	d := &daemon{Options: o, reloaded: make(chan struct{}, 1)}
	d.current.Store(cfg)
	if d.links, err = d.startBrokers(); err != nil {
		return err
	}
	defer d.links.close()
	g, err := gateway.New(d.settingsOf(cfg), db, clock.System())
	if err != nil {
		return err
	}
	d.gateway = g
	d.warnOfCircuits(cfg)
	db.OnDamage(func(damage error) { g.Trouble(api.AlertStorage, "damaged", damage) })
	collectGarbageAt(gcWhileRunning)
	notifier, scout := &notifier{daemon: d}, &scout{daemon: d, finder: discovery.New(g)}
	served := &service.Service{Gateway: g, Finder: scout.finder, Store: db, People: people.Open(cfg.StateDir), Reload: d.reload}

	// The gateway outlives the ways into it, so that a request which was taken
	// is stored, and one which was not stays with its broker.
	supervisor := newSupervisor(o.Log, g)
	core, stopCore := context.WithCancel(context.WithoutCancel(ctx))
	var coreTask, tasks sync.WaitGroup
	alive := func() {
		supervisor.alive()
		notifier.alive()
	}
	coreTask.Go(func() { g.Run(core, alive) })
	defer coreTask.Wait()
	defer stopCore()

	if d.links.embedded != nil {
		if err := d.admitRetiredProfiles(); err != nil {
			o.Log.Error("plugs on a shared login cannot use their former topics until a reload", "error", err)
		}
	}
	tasks.Go(func() { d.runDeviceLink(ctx, scout) })
	if !cfg.RequestsOff() {
		tasks.Go(func() { d.runRequestLink(ctx, served) })
	}
	tasks.Go(func() { notifier.run(ctx) })
	tasks.Go(func() { scout.watch(ctx) })

	// These touch files that switching does not need, so they come after the links.
	serveControl := d.openControl(served)
	consoleURL, serveWeb := d.openWeb(served)
	tasks.Go(func() { serveControl(ctx) })
	tasks.Go(func() { serveWeb(ctx) })
	tasks.Go(func() { d.watchCertificate(ctx) })
	tasks.Go(func() { d.tendBroker(ctx) })
	tasks.Go(func() { d.onSignal(ctx) })

	o.Log.Info("started; publish schedules to "+cfg.RequestTopics().Request(api.VerbSchedule),
		"broker", d.links.localURL(), "timezone", cfg.Zone, "state_dir", cfg.StateDir, "version", o.Version)
	supervisor.notify(systemd.SdNotifyReady)
	if o.Started != nil {
		o.Started(Running{Gateway: g, BrokerURL: d.links.localURL(), ConsoleURL: consoleURL})
	}
	<-ctx.Done()
	supervisor.notify(systemd.SdNotifyStopping)
	o.Log.Info("stopping; devices stay as they are")
	tasks.Wait()
	return nil
}

// trouble raises the link alert about a subject, or with a nil cause clears it.
func (d *daemon) trouble(subject string, cause error) {
	d.gateway.Trouble(api.AlertLink, subject, cause)
}

func (d *daemon) settingsOf(cfg *config.Config) gateway.Settings {
	settings := gateway.Settings{
		ID: cfg.ID, Version: d.Version, Zone: cfg.Zone, Log: d.Log, HasCloud: d.links.hasCloud,
		Embedded: d.links.embedded != nil, ZoneUnset: cfg.ZoneUnset,
		Policy: cfg.Policy, Backstop: cfg.Backstop, Profiles: cfg.Profiles, Staggers: cfg.Staggers, Calendars: cfg.Calendars,
		Destinations: cfg.NotifyKinds(), Mistakes: cfg.Mistakes,
		MaxWatts: cfg.MaxWatts, Earliest: cfg.Earliest,
	}
	if cloud := cfg.Cloud; cloud != nil {
		settings.Prefix, settings.ReadingsEvery = cloud.Prefix, cloud.ReadingsEvery
	}
	if h := cfg.HomeAssistant; h != nil {
		settings.Advertiser = homeassistant.Discovery{Prefix: h.Prefix, Override: h.Override, Gateway: cfg.RequestTopics(), Version: d.Version}
	}
	return settings
}
