package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func webBox(t *testing.T, address, more string) *box {
	broker := mqtttest.FreeAddr(t)
	return newBox(t, "mqtt://"+broker, fmt.Sprintf("[local]\nlisten = %q\n[http]\nlisten = %q\n%s", broker, address, more))
}

func TestCurlAsTheManualSays(t *testing.T) {
	t.Parallel()
	address := mqtttest.FreeAddr(t)
	b := webBox(t, address, "")
	b.start()
	device := connectDispenser(t, b.brokerURL, "lobby-1")
	script := "export no_proxy=127.0.0.1\n" + strings.ReplaceAll(codeBlock(t, "http.md", "sh"), "127.0.0.1:8470", address)
	if got := b.shell(script); strings.Count(got, `"ok":true`) != 3 {
		t.Errorf("curl printed:\n%s", got)
	}
	device.await(devices.On)
	if got := b.cli("get", "9999", "--json"); !strings.Contains(got, `{"days":"mon-fri","on":"08:00","off":"20:30"}`) {
		t.Errorf("got %s", got)
	}
	if token := strings.TrimSpace(b.cli("token")); strings.Contains(b.output.String(), token) {
		t.Error("the token is in the log")
	}
}

func TestBusyHTTPPortRaisesAnAlertAndSwitchingGoesOn(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", mqtttest.FreeAddr(t))
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	b := webBox(t, taken.Addr().String(), "")
	b.start()
	cloud, device := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "lobby")
	cloud.apply("schedule", alwaysOn("lobby"))
	device.await(devices.On)
	if got := b.cli("status"); !strings.Contains(got, "ALERT link") || !strings.Contains(got, "http.listen") {
		t.Errorf("status printed:\n%s", got)
	}
	taken.Close()
	b.awaitOutput("alert cleared: the console")
}

func TestHTTPWithTLS(t *testing.T) {
	t.Parallel()
	address, authority := mqtttest.FreeAddr(t), mqtttest.NewAuthority(t)
	identity := authority.Issue()
	b := webBox(t, address, fmt.Sprintf("cert_file = %q\nkey_file = %q\n", identity.CertFile, identity.KeyFile))
	b.start()
	wantHealthyOverTLS(b, authority, address)
}

func wantHealthyOverTLS(b *box, authority *mqtttest.Authority, address string) {
	b.t.Helper()
	if got := b.shell(fmt.Sprintf("curl -sS --noproxy '*' --cacert %s https://%s/healthz", authority.CertFile, address)); got != "ok\n" {
		b.t.Errorf("got %q", got)
	}
}
