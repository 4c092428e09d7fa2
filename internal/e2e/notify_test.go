package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

// webhook stands in for WeCom, which refuses with status 200.
type webhook struct {
	t     *testing.T
	url   string
	down  atomic.Bool
	taken chan string
}

func newWebhook(t *testing.T) *webhook {
	h := &webhook{t: t, taken: make(chan string, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if h.down.Load() {
			fmt.Fprintf(w, `{"errcode": 45009, "errmsg": %q}`, r.URL)
			return
		}
		fmt.Fprint(w, `{"errcode": 0}`)
		h.taken <- r.Method + " " + string(body)
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/send?key=hunter2"
	return h
}

func (h *webhook) await(words string) {
	h.t.Helper()
	for deadline := time.After(patience); ; {
		select {
		case message := <-h.taken:
			if strings.Contains(message, words) {
				return
			}
		case <-deadline:
			h.t.Fatalf("the webhook never heard %q", words)
		}
	}
}

func TestFaultReachesAWebhookThoughItAndTheGatewayWereDown(t *testing.T) {
	t.Parallel()
	office, spare, monitor, address := newWebhook(t), newWebhook(t), newWebhook(t), mqtttest.FreeAddr(t)
	local := fmt.Sprintf("[local]\nlisten = %q\n", address)
	b := newBox(t, "mqtt://"+address, local)
	b.start()
	b.configure(local + fmt.Sprintf("[notify.office]\nurl = %q\nformat = 'wecom'\nlanguage = 'zh'\nkinds = 'fault'\n[notify.spare]\nurl = %q\n[heartbeat]\nurl = %q\n",
		office.url, spare.url, monitor.url))
	printed := b.cli("reload") + b.cli("check") + b.cli("check", "--json") + b.cli("notify", "test")
	office.await("测试")
	monitor.await("GET")

	trip := func(id string) {
		shelly := plugKinds[slices.IndexFunc(plugKinds, func(k plugKind) bool { return k.profile == "shelly2" })]
		p := shelly.plugIn(t, b.brokerURL, id, false)
		p.register()
		p.schedule(true)
		p.goes("on", "schedule")
		p.Do(func(plug *simdevice.Plug) []link.Message { return plug.SetFault(simdevice.Overheated) })
	}
	trip("first")
	tripped := time.Now()
	office.await("first 报告了故障")
	t.Logf("the fault reached the webhook in %v", time.Since(tripped))

	office.down.Store(true)
	b.refuses("45009", "notify", "test")
	trip("second")
	spare.await("second reported a fault")
	spare.await("notifications do not reach office")
	printed += b.cli("status", "--json") + b.output.String()
	b.kill()
	office.down.Store(false)
	b.start()
	office.await("second 报告了故障")
	spare.await(`"event":"cleared"`)

	b.stop()
	files, _ := filepath.Glob(filepath.Join(b.dir, "state", "*.db*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		b.must(err)
		printed += string(content)
	}
	if len(files) == 0 || strings.Contains(printed+b.output.String(), "hunter2") {
		t.Errorf("an address is in the output, or in one of %q", files)
	}
}

func TestMistakesThatSwitchingCanDoWithoutRaiseAlerts(t *testing.T) {
	t.Parallel()
	spare, address := newWebhook(t), mqtttest.FreeAddr(t)
	sound := fmt.Sprintf("[local]\nlisten = %q\n[notify.spare]\nurl = %q\n", address, spare.url)
	b := newBox(t, "mqtt://"+address, sound+"[cloud]\nurl = 5\n[http]\nlisten = 'nowhere'\n[home_assistant]\noverride = '1s'\n"+
		"[notify.office]\nurl = hunter2\n[heartbeat]\nurl = 'hunter2'\n")
	b.refuses("config.toml", "check")
	b.start()
	b.refuses("the old settings stay", "reload")
	lobby := connectDispenser(t, b.brokerURL, "lobby")
	lobby.client.Publish(prefix+"/request/schedule", alwaysOn("local-request"))
	b.cli("set", b.write("lobby.json", alwaysOn("lobby")))
	lobby.await(devices.On)
	spare.await("cloud.url")
	status := b.cli("status", "--json")
	for _, key := range []string{"cloud.url", "http.listen", "home_assistant.override", "notify.office.url", "heartbeat.url"} {
		if !strings.Contains(status[strings.Index(status, "{"):], key) {
			t.Errorf("no alert names %s", key)
		}
	}
	if all := status + b.output.String(); strings.Contains(all, "local-request") || strings.Contains(all, "hunter2") || strings.Contains(all, "the console is at") {
		t.Errorf("it took a local request, showed a secret or served the console:\n%s", all)
	}

	b.stop()
	b.configure(sound)
	b.start()
	if status := b.cli("status", "--json"); strings.Contains(status, "mistake") {
		t.Errorf("an alert stands after the mend:\n%s", status)
	}
}

func TestHeartbeatWaitsForTheBroker(t *testing.T) {
	t.Parallel()
	local, office, monitor := mqtttest.StartMosquitto(t), newWebhook(t), newWebhook(t)
	local.Stop()
	b := newBox(t, local.URL, fmt.Sprintf("[local]\nurl = %q\n[notify.office]\nurl = %q\n[heartbeat]\nurl = %q\n", local.URL, office.url, monitor.url))
	b.start()
	office.await("the local broker cannot be reached")
	if len(monitor.taken) > 0 {
		t.Error("the heartbeat was fetched while nothing could switch")
	}
	local.Start()
	monitor.await("GET")
}
