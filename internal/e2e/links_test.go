package e2e

import (
	"crypto/tls"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// cloudBox has the embedded broker for devices, and the given [cloud] keys.
func cloudBox(t *testing.T, format string, args ...any) *box {
	address := mqtttest.FreeAddr(t)
	return newBox(t, "mqtt://"+address, fmt.Sprintf("[local]\nlisten = %q\n[cloud]\n", address)+fmt.Sprintf(format, args...))
}

// linksWork has a back end switch a device on.
func linksWork(b *box, requestsURL, id string) {
	b.t.Helper()
	device := connectDispenser(b.t, b.brokerURL, id)
	connectBackEnd(b.t, requestsURL).apply("schedule", alwaysOn(id))
	device.await(devices.On)
}

// awaitLinkAlert waits until the link alert with a subject has the given words
// or, given none, until it has gone.
func awaitLinkAlert(b *box, subject, words string) {
	b.t.Helper()
	type alert struct{ Kind, Subject, Message string }
	var message string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		message = ""
		for _, a := range decode[struct{ Gateway struct{ Alerts []alert } }](b.t, b.cli("status", "--json")).Gateway.Alerts {
			if a.Kind == "link" && a.Subject == subject {
				message = a.Message
			}
		}
		if (message == "") == (words == "") && strings.Contains(message, words) {
			return
		}
	}
	b.t.Fatalf("the alert about %s says %q, want %q", subject, message, words)
}

func TestCloudDownAtStart(t *testing.T) {
	t.Parallel()
	cloud := mqtttest.StartMosquitto(t)
	cloud.Stop()
	b := cloudBox(t, "url = %q", cloud.URL)
	b.start()
	lobby := connectDispenser(t, b.brokerURL, "lobby")
	lobby.client.Publish(prefix+"/request/schedule", alwaysOn("local-request"))
	b.cli("set", b.write("lobby.json", alwaysOn("lobby")))
	lobby.await(devices.On)
	awaitLinkAlert(b, "cloud", "connection refused")

	cloud.Start()
	linksWork(b, cloud.URL, "hall")
	awaitLinkAlert(b, "cloud", "")
	b.refuses("no device", "status", "local-request")
}

func TestEitherBrokerRestarts(t *testing.T) {
	t.Parallel()
	local, cloud := mqtttest.StartMosquitto(t), mqtttest.StartMosquitto(t)
	b := newBox(t, local.URL, fmt.Sprintf("[local]\nurl = %q\n[cloud]\nurl = %q\n", local.URL, cloud.URL))
	b.start()
	linksWork(b, cloud.URL, "first")
	for id, broker := range map[string]*mqtttest.Mosquitto{"after-local": local, "after-cloud": cloud} {
		broker.Stop()
		broker.Start()
		linksWork(b, cloud.URL, id)
	}
}

func TestBlackHoledLinksAreReplaced(t *testing.T) {
	t.Parallel()
	local, cloud := mqtttest.StartMosquitto(t), mqtttest.StartMosquitto(t)
	toLocal, toCloud := mqtttest.StartProxy(t, local.Addr), mqtttest.StartProxy(t, cloud.Addr)
	b := newBox(t, local.URL, fmt.Sprintf("[local]\nurl = %q\nkeepalive = '2s'\n[cloud]\nurl = %q\nkeepalive = '2s'\n", toLocal.URL, toCloud.URL))
	b.start()
	linksWork(b, cloud.URL, "before")
	toLocal.BlackHole()
	toCloud.BlackHole()
	linksWork(b, cloud.URL, "after")
	b.awaitOutput("the broker stopped answering")
}

func TestMutualTLSWithWrongCertificatesAndThenRenewedOnes(t *testing.T) {
	t.Parallel()
	ours, other := mqtttest.NewAuthority(t), mqtttest.NewAuthority(t)
	server, address := ours.Issue(), mqtttest.FreeAddr(t)
	cloud := mqtttest.StartMosquitto(t, "listener "+strings.TrimPrefix(address, "127.0.0.1:")+" 127.0.0.1",
		"cafile "+ours.CertFile, "certfile "+server.CertFile, "keyfile "+server.KeyFile, "require_certificate true")
	b := cloudBox(t, "url = 'mqtts://%s'\nca_file = 'ca'\ncert_file = 'cert'\nkey_file = 'key'", address)
	b.refuses("cloud.ca_file", "check")

	wrong, right := other.Issue(), ours.Issue()
	b.install("ca", other.CertFile)
	b.install("cert", wrong.CertFile)
	b.install("key", wrong.KeyFile)
	b.start()
	b.awaitOutput("comes from an unknown authority")
	b.install("ca", ours.CertFile)
	b.awaitOutput("the broker refused this gateway's certificate")
	b.install("cert", right.CertFile)
	b.install("key", right.KeyFile)
	linksWork(b, cloud.URL, "lobby")
}

func TestWrongPasswordIsAnAlertAndStaysSecret(t *testing.T) {
	t.Parallel()
	cloud := mqtttest.StartMosquitto(t, "password_file "+mqtttest.PasswordFile(t, map[string]string{"site": "right-hunter2"}))
	b := cloudBox(t, "url = %q\nusername = 'site'\npassword_file = 'secret'", cloud.URL)
	b.write("secret", "wrong-hunter2\n")
	b.start("--verbose")
	awaitLinkAlert(b, "cloud", "refused the login")
	shown := b.cli("status", "--json") + b.cli("check")
	b.write("secret", "right-hunter2\n")
	linksWork(b, cloud.URL, "lobby")
	if shown += b.output.String(); strings.Contains(shown, "hunter2") {
		t.Errorf("a password was shown:\n%s", shown)
	}
}

func TestFailoverBetweenWebSockets(t *testing.T) {
	t.Parallel()
	first, second, ca := mqtttest.StartMosquitto(t), mqtttest.StartMosquitto(t), mqtttest.NewAuthority(t)
	secure := mqtttest.StartWebSocket(t, second.Addr, &tls.Config{Certificates: []tls.Certificate{ca.Issue().Certificate}})
	b := cloudBox(t, "url = [%q, %q]", mqtttest.StartWebSocket(t, first.Addr, nil), secure)
	b.env = []string{"SSL_CERT_FILE=" + ca.CertFile} // stands in for the system's authorities
	b.start()
	linksWork(b, first.URL, "before")
	first.Stop()
	linksWork(b, second.URL, "after")
}

func TestProxyVariablesAreIgnored(t *testing.T) {
	t.Parallel()
	cloud := mqtttest.StartMosquitto(t)
	b := cloudBox(t, "url = %q", cloud.URL)
	b.env = []string{"NO_PROXY=", "no_proxy=", "ALL_PROXY=socks5://" + mqtttest.FreeAddr(t)}
	b.start()
	linksWork(b, cloud.URL, "lobby")
}

func TestHugeMessagesWedgeNeitherLink(t *testing.T) {
	t.Parallel()
	local, cloud := mqtttest.StartMosquitto(t), mqtttest.StartMosquitto(t)
	b := newBox(t, local.URL, fmt.Sprintf("[local]\nurl = %q\n[cloud]\nurl = %q\n", local.URL, cloud.URL))
	b.start()
	linksWork(b, cloud.URL, "lobby")
	back, lobby := connectBackEnd(t, cloud.URL), connectDispenser(t, local.URL, "lobby")
	huge := strings.Repeat("x", 40<<20)
	back.PublishRetained(prefix+"/request/schedule", huge)
	lobby.client.PublishRetained(lobby.topic+"/state", huge)
	back.replies.Until(saying(`"verb":"schedule","ok":false,"error":{"code":"too_large"`))

	b.stop()
	back.Publish(prefix+"/request/device", huge)
	b.start()
	back.replies.Until(saying(`"verb":"device","ok":false,"error":{"code":"too_large"`))
	linksWork(b, cloud.URL, "hall")
	if strings.Contains(b.output.String(), "no connection") {
		t.Error("a link was lost")
	}
}

// The flood fits Mosquitto's queue, so only the gateway could lose any of it.
func TestFaultsAndTheLastReportOutliveAFlood(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	b.start()
	back, plugs := connectBackEnd(t, b.brokerURL), mqtttest.Connect(t, b.brokerURL)
	commands := plugs.Subscribe("loud/command/switch:0")
	loud, quiet := back.Subscribe(prefix+"/devices/loud/status"), back.Subscribe(prefix+"/devices/quiet/status")
	back.apply("device", `{"items":[{"device":"loud","profile":"shelly2","topic":"loud"},{"device":"quiet","profile":"shelly2","topic":"quiet"}]}`)
	back.apply("schedule", alwaysOn("loud"))
	commands.Next() // it follows the subscriptions
	for i := range 900 {
		plugs.Send("loud/status/switch:0", fmt.Sprintf(`{"apower":%d}`, i))
		if i == 450 {
			plugs.Send("loud/status/switch:0", `{"errors":["overtemp"]}`)
			plugs.Send("quiet/status/switch:0", `{"errors":["overpower"]}`)
		}
	}
	plugs.Send("loud/status/switch:0", `{"output":false}`)
	quiet.Until(saying(`"reason":"fault"`))
	loud.Until(saying(`"reason":"fault","reported":"off"`))
}
