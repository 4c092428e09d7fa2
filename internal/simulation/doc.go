// Package simulation runs the real gateway core and store through seeded weeks
// of schedules, overrides, bookings and locks, from a back end and from people
// on site; of late and repeated requests, lossy links, trips and presses; and of
// crashes, restores, failing disks, wrong clocks and changed configurations.
//
//	go test ./internal/simulation                        # a quick share
//	TAPWHEEL_WEEKS=1000 go test ./internal/simulation -timeout 1h  # seeds 1 to 1000
//	TAPWHEEL_FIRST_SEED=1001 TAPWHEEL_WEEKS=500 go test ./internal/simulation  # seeds 1001 to 1500
//	TAPWHEEL_SEED=42 go test ./internal/simulation -v    # one week, with its whole transcript
//
// The same seed gives the same run. A failure prints its seed, the invariant
// that broke and the last lines of the transcript.
//
// Each day of a week is a storm of random actions, then a calm in which every
// fault is healed. Each week draws its own mix of actions and requests.
//
// What comes out is judged twice. The promises (promises_test.go) speak only of
// the world: what each plug was sent, and what each person asked and had seen
// (people_test.go). They cover locks, trips, presses and overrides, whose rules
// are not copied here, since a copy passes whatever is wrong with them. The
// model (model_*, which import nothing of the product) covers what has one right
// answer: hours, calendars, revisions, staggers and back-off. Where the rules
// leave open whether a report was a press, it follows the gateway.
//
// A new feature adds to the generators (requests), the actions (faults) and the promises.
package simulation
