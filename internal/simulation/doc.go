// Package simulation runs the real gateway core and store through seeded weeks
// of schedules, groups, calendars, overrides and locks, lossy links, restarting
// and overloaded devices, pressed buttons, crashes, failing disks and wrong
// clocks, and holds all that comes out against an independent model.
//
//	go test ./internal/simulation                        # a quick share
//	TAPWHEEL_WEEKS=1000 go test ./internal/simulation    # seeds 1 to 1000
//	TAPWHEEL_SEED=42 go test ./internal/simulation -v    # one week, with its whole transcript
//
// The same seed gives the same run. A failure prints its seed, the invariant
// that broke and the last lines of the transcript.
//
// Each day of a week is a storm of random actions, then a calm in which every
// fault is healed. A new feature adds to four tables: rules (what is wanted),
// generators (requests), actions (faults) and invariants. The model is in the
// files named model_*, which import nothing of the product. Where the rules
// leave open whether a report was a press, the model follows the gateway.
package simulation
