package timers

import (
	"errors"
	"os"
	"testing"
)

// A process fails the run unless every operation takes effect and every timer fires.
func TestEveryContenderDoesTheWholeScript(t *testing.T) {
	classes := t.TempDir()
	for name, allocates := range map[contender]bool{scheduler: false, handDriven: false, afterFunc: true, netty: true} {
		t.Run(string(name), func(t *testing.T) {
			if name == netty {
				if err := compileNetty(classes); err != nil && os.Getenv("CI") == "" {
					t.Skip(err)
				} else if err != nil {
					t.Fatal(err)
				}
			}
			f, err := measure(name, classes, newScript(20_000, true))
			if err != nil && !errors.Is(err, errCameDue) { // the cost of expiry is not judged here
				t.Fatal(err)
			}
			if f[totalCost] <= 0 || f[timerSize] < 24 || f[allocation] >= 1 != allocates {
				t.Fatalf("figures = %v", f)
			}
		})
	}
}

func TestVerdictsFollowTheMedians(t *testing.T) {
	runs := samples{
		scheduler:  {{totalCost: 900}, {totalCost: 100}, {totalCost: 1}},
		netty:      {{totalCost: 200}},
		afterFunc:  {{totalCost: 240}, {totalCost: 258}},
		handDriven: {{}},
	}
	verdicts := map[string]bool{}
	for _, row := range report(runs, runs) {
		if row.Work == "Scheduler, random order: add + cancel + reset" {
			verdicts[row.Peer] = row.Met
		}
	}
	if len(verdicts) != 2 || !verdicts[string(netty)] || verdicts[string(afterFunc)] {
		t.Fatalf("met = %v; want 2x Netty met, and 2.5x time.AfterFunc missed", verdicts)
	}
}
