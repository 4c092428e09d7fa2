package daemon

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/wake"
)

// currentCredentials makes a link present, at each attempt, what the latest configuration names.
func (d *daemon) currentCredentials(of func(*config.Config) link.Options) link.Options {
	options := of(d.current.Load())
	options.Credentials = func() (link.Credentials, error) { return of(d.current.Load()).Credentials() }
	return options
}

// reload applies the whole file or none of it.
func (d *daemon) reload() error {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	next, err := d.current.Load().Reload()
	if err == nil {
		err = d.apply(next)
	}
	if err != nil {
		d.Log.Error("the configuration was not reloaded, and the old settings stay", "error", err)
		return fmt.Errorf("%w; the old settings stay", err)
	}
	d.current.Store(next)
	wake.Raise(d.reloaded)
	d.Log.Info("reloaded the configuration", "file", next.Path)
	return nil
}

// apply does all that may be refused before anything takes effect, since a
// command sent under the new settings cannot be taken back.
func (d *daemon) apply(next *config.Config) error {
	defer d.warnOfCircuits(next)
	if d.links.embedded == nil {
		return d.gateway.Reconfigure(d.settingsOf(next))
	}
	options, err := next.EmbeddedBroker()
	if err != nil {
		return err
	}
	if err := d.gateway.Reconfigure(d.settingsOf(next)); err != nil {
		return err
	}
	return d.reloadBroker(options) // it refuses only what Config.Reload has ruled out
}

// reloadBroker also lets shared logins use the former topics on which an off is still owed.
func (d *daemon) reloadBroker(options broker.Options) error {
	options.Profiles = slices.AppendSeq(options.Profiles, maps.Values(d.gateway.RetiredProfiles()))
	return d.links.embedded.Reload(options)
}

// admitRetiredProfiles tells the broker what only the gateway knows, which starts after it.
func (d *daemon) admitRetiredProfiles() error {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	options, err := d.current.Load().EmbeddedBroker()
	if err != nil {
		return err
	}
	return d.reloadBroker(options)
}

func (d *daemon) onSignal(ctx context.Context) {
	for wake.Await(ctx, d.Hangups) {
		_ = d.reload() // it logs the cause
	}
}

// warnOfCircuits tells of a slip in a configured circuit's name, which leaves its devices with no limit.
func (d *daemon) warnOfCircuits(cfg *config.Config) {
	if len(cfg.Staggers) == 0 {
		return
	}
	for _, circuit := range d.gateway.Circuits() {
		for _, warning := range circuit.Warnings {
			d.Log.Warn(warning.Message)
		}
	}
}
