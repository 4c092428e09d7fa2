package fleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestStatusIsUntrusted(t *testing.T) {
	for _, payload := range []string{
		`online`, `null`, `{}`, `[]`, `{"online":"yes"}`, `{"online":true,"devices":-1}`,
		`{"online":true,"version":"\u001b[2J"}`, `{"online":true,"version":"v1\nsite-2"}`, `{"online":true,"version":"\u202ev1"}`,
		`{"online":true,"version":"` + strings.Repeat("v", maxVersionBytes+1) + `"}`,
		`{"online":true,"alert_counts":{"\u001b[2J":1}}`, `{"online":true,"alert_counts":{"link":-1}}`,
	} {
		if diff := cmp.Diff(Gateway{ID: "a", Problem: Unreadable}, parse("a", []byte(payload))); diff != "" {
			t.Errorf("%s:\n%s", payload, diff)
		}
	}
	got := parse("a", []byte(`{"id":"b","problem":"\u001b","online":true,"new_key":1,"alert_counts":{"new_kind":2}}`))
	if diff := cmp.Diff(Gateway{ID: "a", Online: new(true), AlertCounts: map[api.AlertKind]int{"new_kind": 2}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadsMoreThanABrokerQueues(t *testing.T) {
	t.Parallel()
	url := mqtttest.StartMosquitto(t).URL
	client := mqtttest.Connect(t, url)
	var ids []string
	for i := range 1200 {
		ids = append(ids, fmt.Sprintf("site-%04d", i))
		client.PublishRetained(topicOf(ids[i]), fmt.Sprintf(`{"online":true,"devices":%d}`, i))
	}
	client.PublishRetained(topicOf("not$an$id"), `{"online":true}`)

	via := link.Options{URLs: []string{"mqtt://" + mqtttest.FreeAddr(t), url}}
	for _, c := range []struct {
		named []string
		want  int
	}{{nil, len(ids)}, {append(ids[:100:100], ids[0]), 100}} {
		got, err := Read(t.Context(), via, usual, c.named)
		if err != nil || len(got) != c.want {
			t.Fatalf("got %d gateways and %v, want %d", len(got), err, c.want)
		}
		for i, g := range got {
			if g.ID != ids[i] || g.Devices == nil || *g.Devices != i {
				t.Fatalf("gateway %d is %+v", i, g)
			}
		}
	}
}

func TestEndsWhileAGatewayChatters(t *testing.T) {
	t.Parallel()
	url := mqtttest.StartMosquitto(t).URL
	client := mqtttest.Connect(t, url)
	client.PublishRetained(topicOf("a"), `{"online":true}`)
	ended := make(chan error, 1)
	go func() {
		_, err := Read(t.Context(), link.Options{URLs: []string{url}}, usual, nil)
		ended <- err
	}()
	for tick := time.Tick(quiet / 10); ; {
		select {
		case err := <-ended:
			if err != nil {
				t.Fatal(err)
			}
			return
		case <-tick:
			client.PublishRetained(topicOf("a"), `{"online":true}`)
		}
	}
}
