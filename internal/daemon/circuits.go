package daemon

import "github.com/tapwheel/tapwheel/gateway"

// warnOfCircuits tells of a slip in a configured circuit's name, which leaves its devices with no limit.
func warnOfCircuits(g *gateway.Gateway, o Options) {
	if len(o.Config.Staggers) == 0 {
		return
	}
	for _, circuit := range g.Circuits() {
		for _, warning := range circuit.Warnings {
			o.Log.Warn(warning.Message)
		}
	}
}
