package daemon

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/link"
)

// reloader applies a changed configuration to the parts that are running.
type reloader struct {
	options Options
	links   brokers
	gateway *gateway.Gateway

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
	old := r.current.Load()
	next, err := old.Reload()
	if err == nil {
		err = r.apply(old, next)
	}
	if err != nil {
		r.options.Log.Error("the configuration was not reloaded, and the old settings stay", "error", err)
		return fmt.Errorf("%w; the old settings stay", err)
	}
	r.current.Store(next)
	r.options.Log.Info("reloaded the configuration", "file", next.Path)
	return nil
}

func (r *reloader) apply(old, next *config.Config) error {
	settings := func(cfg *config.Config) gateway.Settings {
		o := r.options
		o.Config = cfg
		return settingsOf(o, r.links)
	}
	if err := r.gateway.Reconfigure(settings(next)); err != nil || r.links.embedded == nil {
		return err
	}
	options, err := next.EmbeddedBroker()
	if err == nil {
		err = r.links.embedded.Reload(options)
	}
	if err != nil {
		_ = r.gateway.Reconfigure(settings(old)) // fails only if a device has just taken up a new profile
	}
	return err
}

func (r *reloader) onSignal(ctx context.Context) {
	for {
		if _, err := receive(ctx, r.options.Hangups); err != nil {
			return
		}
		_ = r.reload() // it logs the cause
	}
}
