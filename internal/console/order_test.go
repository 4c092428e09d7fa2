package console

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

func TestLeadersAreTheStartOfTheWholeOrder(t *testing.T) {
	var all []*api.Summary
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(500) {
		all = append(all, &api.Summary{Device: devices.ID(fmt.Sprint("room-", n)), Group: []devices.GroupName{"", "floor-2", "floor-10"}[n%3]})
	}
	sorted := slices.SortedFunc(slices.Values(all), byGroupThenID)
	for _, room := range []int{1, 50, 250, 300, 600} {
		first := leaders{room: room}
		for _, g := range all {
			first.offer(g)
		}
		expect(t, sorted[:min(room, len(all))], first.inOrder())
	}
}
