// Package daemon starts the parts of a gateway, joins them, and stops them in order.
package daemon

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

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

// Run runs a gateway until ctx ends. Stopping switches nothing.
func Run(ctx context.Context, o Options) error {
	cfg := o.Config
	collectGarbageAt(gcWhileLoading)
	db, err := store.Open(cfg.StateDir)
	if err != nil {
		return err
	}
	defer db.Close()

	current := new(atomic.Pointer[config.Config])
	current.Store(cfg)
	links, err := startBrokers(o, current)
	if err != nil {
		return err
	}
	defer links.close()

	g, err := gateway.New(settingsOf(o, links), db, clock.System())
	if err != nil {
		return err
	}
	warnOfCircuits(g, o)
	db.OnDamage(func(damage error) { g.Trouble(api.AlertStorage, "damaged", damage) })
	collectGarbageAt(gcWhileRunning)
	notifier := &notifier{gateway: g, links: links, current: current, reload: make(chan struct{}, 1)}
	reloader := &reloader{notifier: notifier, options: o, links: links, gateway: g, current: current}
	scout := &scout{finder: discovery.New(g), gateway: g, current: current, links: links, log: o.Log}
	served := &service.Service{Gateway: g, Finder: scout.finder, Store: db, People: people.Open(cfg.StateDir), Reload: reloader.reload}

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

	if links.embedded != nil {
		if err := reloader.admitRetiredProfiles(); err != nil {
			o.Log.Error("plugs on a shared login cannot use their former topics until a reload", "error", err)
		}
	}
	tasks.Go(func() { runDeviceLink(ctx, o, links, current, g, scout) })
	if !cfg.RequestsOff() {
		tasks.Go(func() { runRequestLink(ctx, o, links, served) })
	}
	tasks.Go(func() { notifier.run(ctx) })
	tasks.Go(func() { scout.watch(ctx) })

	// These touch files that switching does not need, so they come after the links.
	serveControl := openControl(o, served)
	consoleURL, serveWeb := openWeb(o, current, served, links.health)
	tasks.Go(func() { serveControl(ctx) })
	tasks.Go(func() { serveWeb(ctx) })
	tasks.Go(func() { watchCertificate(ctx, current, g) })
	tasks.Go(func() { reloader.tendBroker(ctx) })
	tasks.Go(func() { reloader.onSignal(ctx) })

	o.Log.Info("started; publish schedules to "+cfg.RequestTopics().Request(api.VerbSchedule),
		"broker", links.localURL(), "timezone", cfg.Zone, "state_dir", cfg.StateDir, "version", o.Version)
	supervisor.ready()
	if o.Started != nil {
		o.Started(Running{Gateway: g, BrokerURL: links.localURL(), ConsoleURL: consoleURL})
	}
	<-ctx.Done()
	supervisor.stopping()
	o.Log.Info("stopping; devices stay as they are")
	tasks.Wait()
	return nil
}

func settingsOf(o Options, links brokers) gateway.Settings {
	cfg := o.Config
	settings := gateway.Settings{
		ID: cfg.ID, Version: o.Version, Zone: cfg.Zone, Log: o.Log, HasCloud: links.hasCloud,
		Embedded: links.embedded != nil, ZoneUnset: cfg.ZoneUnset,
		Policy: cfg.Policy, Backstop: cfg.Backstop, Profiles: cfg.Profiles, Staggers: cfg.Staggers, Calendars: cfg.Calendars,
		Destinations: cfg.NotifyKinds(), Mistakes: cfg.Mistakes,
		MaxWatts: cfg.MaxWatts, Earliest: cfg.Earliest,
	}
	if cloud := cfg.Cloud; cloud != nil {
		settings.Prefix, settings.ReadingsEvery = cloud.Prefix, cloud.ReadingsEvery
	}
	if h := cfg.HomeAssistant; h != nil {
		settings.Advertiser = homeassistant.Discovery{Prefix: h.Prefix, Override: h.Override, Gateway: cfg.RequestTopics(), Version: o.Version}
	}
	return settings
}
