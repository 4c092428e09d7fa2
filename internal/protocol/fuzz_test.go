package protocol_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// FuzzParse checks that a refusal is small and changes nothing, and that an
// accepted schedule is valid and reads back from its printed form.
func FuzzParse(f *testing.F) {
	f.Add("schedule", []byte(`{"request_id":"r","device":"大厅","revision":3,"timezone":"Asia/Shanghai","apply":"now","windows":[{"days":["mon","sat-sun"],"on":"22:00","off":"06:00"}]}`))
	f.Add("schedule", []byte(`{"items":[{"Mac":9999,"week":"0111110","opentime":"07:00","closetime":"18:00"}]}`))
	f.Add("schedule", []byte("\ufeff"+`{"request_id":7,"device":"a\u00e9","enabled":false,"windows":[],}`))
	f.Add("delete", []byte(`{"device":"lobby","only":"schedule","revision":1}`))
	f.Add("sync", []byte(`{}`))
	f.Fuzz(func(t *testing.T, verb string, payload []byte) {
		request, refusal := protocol.Parse(api.Verb(verb), payload)
		if refusal != nil {
			reply, err := json.Marshal(request.Refuse(refusal))
			if err != nil || len(reply) > 32<<10 || len(request.Changes) > 0 {
				t.Fatalf("refused with %d changes and the reply %s, %v", len(request.Changes), reply, err)
			}
			return
		}
		for _, change := range request.Changes {
			if set, ok := change.(api.SetSchedule); ok {
				checkReadsBack(t, set)
			}
		}
	})
}

func checkReadsBack(t *testing.T, set api.SetSchedule) {
	for _, window := range set.Schedule.Windows {
		if err := window.Validate(); err != nil {
			t.Fatalf("accepted %v: %v", window, err)
		}
	}
	printed, err := json.Marshal(set.Payload())
	if err != nil {
		t.Fatal(err)
	}
	again, refusal := protocol.Parse(api.VerbSchedule, printed)
	if refusal != nil {
		t.Fatalf("%s: %v", printed, refusal)
	}
	if diff := cmp.Diff([]api.Change{set}, again.Changes, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s: %s", printed, diff)
	}
}
