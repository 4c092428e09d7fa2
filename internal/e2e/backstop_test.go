package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

func TestPlugsGoOffByThemselvesAfterAKill(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		var plugs []*testPlug
		for _, kind := range plugKinds {
			if !slices.Contains([]string{"tasmota", "shelly2", "openbeken"}, kind.profile) {
				continue
			}
			p := kind.plugIn(t, b.brokerURL, kind.profile, false)
			p.register()
			b.cli("on", p.id, "--for", "1h")
			p.movesTo("on")
			p.statuses.Until(saying(`"backstop":"`))
			b.says("itgoesoffbyitselfat", "why", p.id)
			plugs = append(plugs, p)
		}
		b.cli("device", "old", "--profile", "shelly1", "--topic", "shellies/old", "--channel", "2")
		b.says("1devicewouldstayonwithoutthegateway(no_timer)", "status")

		written, err := os.ReadFile(filepath.Join(b.dir, "config.toml"))
		b.must(err)
		b.write("config.toml", string(written)+"[backstop]\nmargin = \"1h\"\n")
		b.cli("reload")
		for _, p := range plugs {
			p.statuses.Until(func(m mqtttest.Received) bool {
				var status api.DeviceStatus
				b.must(json.Unmarshal([]byte(m.Payload), &status))
				return status.Backstop != nil && status.Backstop.Sub(status.Next.At) > 30*time.Minute
			})
		}
		b.kill()
		for _, p := range plugs {
			p.Pass(110 * time.Minute)
			p.Do(func(plug *simdevice.Plug) []link.Message {
				if !plug.On() {
					t.Errorf("%s went off early", p.id)
				}
				return plug.Pass(11 * time.Minute)
			})
			p.movesTo("off")
		}
	})
}
