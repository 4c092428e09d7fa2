package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/internal/spelling"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/warmup"
	"github.com/tapwheel/tapwheel/words"
)

// warmupOf stands in for the plan of a device whose schedule is only now getting ready.
func (r *reader) warmupOf(d *store.Device) *rules.Warmup {
	if planned := r.devices.Warmup(d.ID); planned != nil {
		return planned
	}
	return &rules.Warmup{Lead: cmp.Or(d.Warmup.Duration(), warmup.Default)}
}

// CircuitWarnings warns of a circuit that is not configured, and is spelt nearly like one that is.
func (r *reader) CircuitWarnings(name devices.CircuitName) []api.Warning {
	if _, configured := r.settings.Circuits[name]; configured {
		return nil
	}
	for _, other := range slices.Sorted(maps.Keys(r.settings.Circuits)) {
		if spelling.Alike(string(name), string(other)) {
			return []api.Warning{api.Warn(api.WarnSimilarCircuit, words.Say("warning.similar_circuit", name, other))}
		}
	}
	return nil
}

func (d *Draft) warnOfCircuit(before, after *store.Device) {
	if after.Circuit != before.Circuit && after.Circuit != "" {
		for _, warning := range d.CircuitWarnings(after.Circuit) {
			d.slips.add(warning, d.item)
		}
	}
	name := after.Circuit.OrDefault()
	limit := d.settings.MaxWatts[name]
	if limit > 0 && int(after.Watts) > limit && (after.Watts != before.Watts || after.Circuit != before.Circuit) {
		d.warn(api.WarnWatts, "warning.over_limit", after.ID, after.Watts, name, limit)
	}
}
