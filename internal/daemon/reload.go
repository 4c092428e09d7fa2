package daemon

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/link"
)

// reloader applies a changed configuration to the parts that are running.
type reloader struct {
	options  Options
	links    brokers
	gateway  *gateway.Gateway
	notifier *notifier

	reloading sync.Mutex
	current   *atomic.Pointer[config.Config]
}

// currentCredentials makes a link present, at each attempt, what the latest configuration names.
func currentCredentials(current *atomic.Pointer[config.Config], of func(*config.Config) link.Options) link.Options {
	options := of(current.Load())
	options.Credentials = func() (link.Credentials, error) { return of(current.Load()).Credentials() }
	return options
}

// reload applies the whole file or none of it.
func (r *reloader) reload() error {
	r.reloading.Lock()
	defer r.reloading.Unlock()
	next, err := r.current.Load().Reload()
	if err == nil {
		err = r.apply(next)
	}
	if err != nil {
		r.options.Log.Error("the configuration was not reloaded, and the old settings stay", "error", err)
		return fmt.Errorf("%w; the old settings stay", err)
	}
	r.current.Store(next)
	r.notifier.reloaded()
	r.options.Log.Info("reloaded the configuration", "file", next.Path)
	return nil
}

// apply does all that may be refused before anything takes effect, since a
// command sent under the new settings cannot be taken back.
func (r *reloader) apply(next *config.Config) error {
	o := r.options
	o.Config = next
	defer warnOfCircuits(r.gateway, o)
	if r.links.embedded == nil {
		return r.gateway.Reconfigure(settingsOf(o, r.links))
	}
	options, err := next.EmbeddedBroker()
	if err != nil {
		return err
	}
	if err := r.gateway.Reconfigure(settingsOf(o, r.links)); err != nil {
		return err
	}
	return r.reloadBroker(options) // it refuses only what Config.Reload has ruled out
}

// reloadBroker also lets shared logins use the former topics on which an off is still owed.
func (r *reloader) reloadBroker(options broker.Options) error {
	options.Profiles = slices.AppendSeq(options.Profiles, maps.Values(r.gateway.RetiredProfiles()))
	return r.links.embedded.Reload(options)
}

func (r *reloader) onSignal(ctx context.Context) {
	for {
		if _, err := receive(ctx, r.options.Hangups); err != nil {
			return
		}
		_ = r.reload() // it logs the cause
	}
}
