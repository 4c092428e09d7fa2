package gateway_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

func TestHistoryHasOnlyTheGroupEntriesThatApplied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := run(t.TempDir(), &bubbleClock{start: time.Now(), pace: 1})
		defer r.stop()
		join := func(id devices.ID, group devices.GroupName) api.Change {
			return api.SetDevice{Device: id, Details: devices.Patch{devices.KeyGroup: string(group)}}
		}
		override := func(group devices.GroupName, state devices.State) api.Change {
			return api.SetOverride{Group: group, State: state}
		}
		for _, change := range []api.Change{
			join("b", "west"), join("a", "east"),
			override("west", devices.On), override("east", devices.Off),
			join("a", "west"), join("c", "east"),
			override("east", devices.On), override("west", devices.Off),
			api.SetLock{Device: "a", Locked: true}, override("west", devices.On),
		} {
			if reply := <-r.Submit(api.Request{Actor: api.Admin(api.SourceConsole), Changes: []api.Change{change}}); !reply.OK {
				t.Fatal(reply.Error)
			}
		}
		var got []string
		for _, e := range must(r.History(store.HistoryQuery{Device: "a", Limit: 100})) {
			if e.Group != "" {
				got = append(got, string(e.Group)+" "+e.State.String())
			}
		}
		if diff := cmp.Diff([]string{"east off", "west off"}, got); diff != "" {
			t.Error(diff)
		}
	})
}
