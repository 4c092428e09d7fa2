package aged

import (
	"testing"
	"time"
)

func TestLatenessIsOfTheEdgesThatWereDue(t *testing.T) {
	const stalled, edges = 200, 600
	for name, stall := range map[string]time.Duration{"none": 0, "brief": 40 * time.Millisecond, "longer than a state lasts": 500 * time.Millisecond} {
		p := &probes{first: time.Now()}
		resumes := p.due(stalled).Add(stall)
		for edge := range edges {
			at := p.due(edge)
			if edge >= stalled && at.Before(resumes) {
				at = resumes
			}
			if at.Before(p.due(edge + probeCount)) {
				p.note(edge%probeCount, edge%roundEdges < probeCount, at.Add(time.Millisecond))
			}
		}
		for span, want := range map[[2]int]time.Duration{{0, 100}: 0, {150, 250}: stall, {400, 500}: 0} {
			if got, err := p.worst(p.due(span[0]), p.due(span[1])); err != nil || got != want+time.Millisecond {
				t.Errorf("%s, edges %v: got %v and %v, want 1ms more than %v", name, span, got, err, want)
			}
		}
	}
}
