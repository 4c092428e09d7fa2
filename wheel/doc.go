// Package wheel is a hashed timing wheel: timers that are cheap to add, cancel
// and reset by the million, and that never fire early.
//
// A [Scheduler] runs functions at their time and is safe for concurrent use.
// Most programs want it. It needs no fake clock: create it inside a
// testing/synctest bubble. A [Wheel] is the structure beneath, with no
// goroutine, lock or clock, for a program that has its own event loop.
//
// # Slots and rounds
//
// Time is counted in ticks from the wheel's start, and a deadline is rounded up
// to a whole tick. The slots form a ring, and one trip around it is a round:
//
//	ticks = ceil(deadline / Tick)
//	slot  = ticks % Slots
//	round = ticks / Slots
//
// With a 100 ms tick and 512 slots, 100 s is 1,000 ticks: one round and slot
// 488. A slot lists its timers of every round, in order of arrival.
//
// A timer stores its due time, so nothing counts rounds down. A tree above the
// slots holds the earliest due time of each, and its root says when to wake.
// Empty ticks and slots that hold only later rounds are never visited, and a
// jump of days costs only the timers that it passes. A cancelled timer may
// leave one needless wake-up.
//
// # Costs
//
// Add, Cancel and Reset take the same time however many timers are pending:
// each relinks one node and updates at most nine levels of the tree. Next reads
// the root. Each tick that has work walks its slot once, later rounds included,
// so choose Slots of at least a sixteenth of the timers you expect.
//
// A change takes effect at once, but the relinking is done up to 64 changes at
// a time, so that their cache misses overlap. A cancelled timer's value can
// therefore be collected only after the next Pop or wake-up, after 64 more
// changes, or when the wheel is empty, whichever comes first.
//
// A slot takes 17 bytes. A timer takes 20 bytes plus its value: 28 with a
// func(). Timers are allocated 4,096 at a time and reused, so a wheel keeps the
// memory of its fullest moment and allocates nothing in steady state.
//
// The benchmarks measure each operation with 1,000,000 timers pending:
//
//	go test -run '^$' -bench . ./wheel
package wheel
