package fleet

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

var gateways = flag.Int("gateways", 0, "run the whole trial with this many gateways")

func TestTrial(t *testing.T) {
	if *gateways == 0 {
		t.Skip("it takes minutes; ask for it with -gateways 6")
	}
	rows, err := runSized(*gateways, 200)
	_ = result.Print(os.Stdout, rows)
	if err != nil || slices.ContainsFunc(rows, func(r result.Row) bool { return r.Target != "" && !r.Met }) {
		t.Fatalf("a target was missed, or the run failed: %v", err)
	}
}

func TestVerdictSeesEachFault(t *testing.T) {
	p := plan{epoch: time.Date(2026, 9, 1, 7, 0, 0, 0, time.UTC)}
	at := func(edge int, off time.Duration, on bool) flip { return flip{p.edge(3, edge).Add(off), on} }
	var v verdict
	v.add(p, 3, []flip{
		at(0, time.Second, true), // before the watch
		at(1, 3*time.Millisecond, false),
		at(2, -time.Millisecond, true),
		at(2, 5*time.Second, false), // stray, and so edge 3 is missed
		at(4, 2*time.Second, true),
	}, p.edge(3, 1), p.edge(3, 5))
	if v.due != 4 || v.missed != 1 || v.early != 1 || v.stray != 1 || !slices.Equal(v.lateness, []time.Duration{3 * time.Millisecond, 2 * time.Second}) {
		t.Errorf("got %+v", v)
	}
}
