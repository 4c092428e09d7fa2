package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/health"
)

// HeaterAlerts says which of the alerts about its heater stand for a device.
func (c *Core) HeaterAlerts(id devices.ID) health.Verdict { return c.units.byID[id].standing() }

// WarmUp is how long a device's heater is taken to need from cold.
func (c *Core) WarmUp(id devices.ID) time.Duration { return c.units.byID[id].health.warmUp }
