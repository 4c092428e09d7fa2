// Package mornings measures ready and max_watts: a school's tanks and thermostats,
// behind plugs of mixed kinds, run by the gateway's real core. It has only tests.
//
//	go test ./internal/simulation/mornings -v -timeout 1h -year -seed 102
package mornings
