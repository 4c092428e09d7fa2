package fleet

import (
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
)

var (
	usual, _ = LayoutOf(api.TopicsOf("site"), "site")
	topicOf  = usual.topicOf
)

func TestLayoutFollowsThePrefix(t *testing.T) {
	for prefix, want := range map[api.Topics]string{
		"tapwheel/a": "tapwheel/b/status", "a": "b/status", "/key/a/user": "/key/b/user/status", "a/a": "a/b/status", "acme/site-a": "",
	} {
		layout, ok := LayoutOf(prefix, "a")
		if id, _ := layout.gatewayOf(want); ok != (want != "") || (ok && (layout.topicOf("b") != want || id != "b")) {
			t.Errorf("%s: got %+v, %v", prefix, layout, ok)
		}
	}
}
