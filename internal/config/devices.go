package config

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

type retrySection struct {
	First *string `toml:"first" example:"'2s'"`
	Max   *string `toml:"max" example:"'5m'"`
}

type buttonSection struct {
	Policy *string `toml:"policy" example:"'respect'"`
	Settle *string `toml:"settle" example:"'30s'"`
	Hold   *string `toml:"hold" example:"'2h'"`
}

type backstopSection struct {
	Enabled *bool   `toml:"enabled" example:"true"`
	Margin  *string `toml:"margin" example:"'5m'"`
}

func (s backstopSection) resolve() (b devices.Backstop, err error) {
	b.Enabled = s.Enabled == nil || *s.Enabled
	if b.Margin, err = duration(s.Margin, devices.DefaultBackstop.Margin); err != nil {
		return b, fmt.Errorf("backstop.margin: %w", err)
	}
	if b.Margin < time.Second {
		return b, errors.New("backstop.margin: is under a second, so a plug's timer could end an on early; raise it")
	}
	return b, nil
}

type circuitSection struct {
	Stagger  *string `toml:"stagger" example:"'2s'"`
	MaxWatts *int64  `toml:"max_watts" example:"7000"`
}

type readySection struct {
	Earliest *string `toml:"earliest" example:"'4h'"`
}

// A limit below leastLimit was surely given in amperes or kW.
const leastLimit, greatestLimit = 100, 100_000_000

// resolveDevices reads the sections that say how devices are driven.
func (c *Config) resolveDevices(f file) (err error) {
	if c.Policy, err = resolvePolicy(f.Retry, f.Button); err != nil {
		return err
	}
	if c.Backstop, err = f.Backstop.resolve(); err != nil {
		return err
	}
	if c.Earliest, err = duration(f.Ready.Earliest, devices.DefaultEarliest); err != nil {
		return fmt.Errorf("ready.earliest: %w", err)
	}
	c.Staggers, c.MaxWatts = map[devices.CircuitName]time.Duration{}, map[devices.CircuitName]int{}
	for _, name := range sortedKeys(f.Circuits) {
		if err := devices.CheckName(name); err != nil {
			return fmt.Errorf("circuits: the name %w", err)
		}
		if c.Staggers[devices.CircuitName(name)], err = duration(f.Circuits[name].Stagger, devices.DefaultStagger); err != nil {
			return fmt.Errorf("circuits.%s.stagger: %w", name, err)
		}
		if limit := f.Circuits[name].MaxWatts; limit != nil {
			if *limit < leastLimit || *limit > greatestLimit {
				return fmt.Errorf("circuits.%s.max_watts: %d is not from %d to %d; give watts, such as 7000, or leave it out for no limit", name, *limit, leastLimit, greatestLimit)
			}
			c.MaxWatts[devices.CircuitName(name)] = int(*limit)
		}
	}
	c.Profiles, err = devices.LoadProfiles(string(c.Topics()), f.Profiles)
	return err
}

func resolvePolicy(retry retrySection, button buttonSection) (p devices.Policy, err error) {
	p = devices.DefaultPolicy
	for _, key := range []struct {
		name    string
		written *string
		value   *time.Duration
	}{
		{"retry.first", retry.First, &p.RetryFirst},
		{"retry.max", retry.Max, &p.RetryMax},
		{"button.settle", button.Settle, &p.Settle},
		{"button.hold", button.Hold, &p.Hold},
	} {
		if *key.value, err = duration(key.written, *key.value); err != nil {
			return p, fmt.Errorf("%s: %w", key.name, err)
		}
	}
	if p.RetryMax < p.RetryFirst {
		return p, fmt.Errorf("retry.max: %s is shorter than retry.first, %s; raise it, or lower retry.first", p.RetryMax, p.RetryFirst)
	}
	if policy := button.Policy; policy != nil {
		if p.Enforce = strings.EqualFold(*policy, "enforce"); !p.Enforce && !strings.EqualFold(*policy, "respect") {
			return p, errors.New(`button.policy: is not known; write "respect" or "enforce"`)
		}
	}
	return p, nil
}
