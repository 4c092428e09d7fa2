// Package backstop runs the real gateway core and store against simulated plugs
// that have timers, in scripted cases and in seeded days of requests, presses,
// lost messages, power cuts and crashes.
//
//	go test ./internal/simulation/backstop             # a quick share
//	go test ./internal/simulation/backstop -seeds 2000
//	go test ./internal/simulation/backstop -run 'Seeded/seed=42$' -seeds 42
//
// After every event it asks what would happen if the gateway died for good just
// then, and each run ends with that death.
package backstop
