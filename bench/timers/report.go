package timers

import (
	"fmt"

	"github.com/tapwheel/tapwheel/bench/result"
)

var labels = [figureCount]struct{ work, unit string }{
	addCost:    {"add", "CPU ns"},
	cancelCost: {"cancel", "CPU ns"},
	resetCost:  {"reset", "CPU ns"},
	totalCost:  {"add + cancel + reset", "CPU ns"},
	timerSize:  {"size of a timer", "bytes"},
	allocation: {"allocated by add + cancel + reset", "bytes"},
	expiryCost: {"all expire at once", "CPU ms"},
}

// A target is a condition on our figure. The zero target only reports it.
type target struct {
	text string
	met  func(ours, theirs float64) bool
}

func faster(times float64) target {
	return target{fmt.Sprintf("%gx as fast", times), func(ours, theirs float64) bool { return ours*times <= theirs }}
}

func atMost(limit float64) target {
	return target{fmt.Sprintf("at most %g", limit), func(ours, _ float64) bool { return ours <= limit }}
}

var ahead = target{"ahead", func(ours, theirs float64) bool { return ours < theirs }}

// targets hold for the Scheduler in random order.
var targets = map[contender][figureCount]target{
	netty:     {addCost: ahead, cancelCost: ahead, resetCost: ahead, totalCost: faster(2), timerSize: atMost(40), allocation: atMost(0)},
	afterFunc: {totalCost: faster(2.5), expiryCost: faster(10)},
}

func report(random, inOrder samples) []result.Row {
	var rows []result.Row
	peers := []contender{netty, afterFunc}
	for which := range figureCount {
		for _, peer := range peers {
			row := random.row(scheduler, "random order", which, peer)
			if t := targets[peer][which]; t.met != nil {
				row.Target, row.Met = t.text, t.met(row.Ours, row.Theirs)
			}
			rows = append(rows, row)
		}
	}
	for _, which := range []figure{addCost, cancelCost, resetCost, totalCost, expiryCost} {
		for _, peer := range peers {
			rows = append(rows, inOrder.row(scheduler, "in order", which, peer))
		}
	}
	// With no lock and no clock, a Wheel has no fair peer.
	for _, which := range []figure{addCost, cancelCost, resetCost, totalCost, expiryCost} {
		rows = append(rows, random.row(handDriven, "random order", which, ""))
	}
	return rows
}

func (s samples) row(ours contender, order string, which figure, peer contender) result.Row {
	row := result.Row{
		Work: fmt.Sprintf("%s, %s: %s", ours, order, labels[which].work),
		Ours: s.median(ours, which),
		Unit: labels[which].unit,
		Peer: string(peer),
	}
	if peer != "" {
		row.Theirs = s.median(peer, which)
	}
	return row
}
