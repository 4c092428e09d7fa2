package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestSecondGatewayOnAStateFolderIsRefused(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	b.refuses("another tapwheel is running", "run")
	b.cli("status")
}

func TestBusyPortNamesTheRemedy(t *testing.T) {
	t.Parallel()
	taken := mqtttest.StartMosquitto(t)
	newBox(t, taken.URL, fmt.Sprintf("[local]\nlisten = %q\n", taken.Addr)).refuses("local.url", "run")
}

func TestMissingFilesRaiseAlertsAndSwitchingGoesOn(t *testing.T) {
	t.Parallel()
	cloud := mqtttest.StartMosquitto(t, "password_file "+mqtttest.PasswordFile(t, map[string]string{"site": "hunter2"}))
	address, authority := mqtttest.FreeAddr(t), mqtttest.NewAuthority(t)
	b := webBox(t, address, fmt.Sprintf("cert_file = 'cert'\nkey_file = 'key'\n[cloud]\nurl = %q\nusername = 'site'\npassword_file = 'secret'", cloud.URL))
	b.must(os.Mkdir(filepath.Join(b.dir, "state"), 0o700))
	token := b.write("state/token", "cut short")
	b.refuses("cloud.password_file", "check")
	b.start()
	lobby := connectDispenser(t, b.brokerURL, "lobby")
	b.cli("set", b.write("lobby.json", alwaysOn("lobby")))
	lobby.await(devices.On)
	causes := map[string]string{"cloud": "cloud.password_file", "certificate": "http.cert_file", "http": "delete it"}
	for subject, words := range causes {
		awaitLinkAlert(b, subject, words)
	}

	b.write("secret", "hunter2")
	b.refuses("http.cert_file", "check")
	identity := authority.Issue()
	b.install("cert", identity.CertFile)
	b.install("key", identity.KeyFile)
	b.must(os.Remove(token))
	for subject := range causes {
		awaitLinkAlert(b, subject, "")
	}
	wantHealthyOverTLS(b, authority, address)
}

func TestLogWithNoReaderStopsNothing(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	reader, log, err := os.Pipe()
	b.must(err)
	defer log.Close()
	reader.Close()
	b.process = b.command("run")
	b.process.Stderr = log
	b.must(b.process.Start())
	linksWork(b, b.brokerURL, "lobby")
	b.stop()
}

func TestDemoSwitchesItsDispensers(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start("--demo")
	b.awaitOutput("switched on")
	b.awaitOutput("switched off")
	b.awaitOutput("laundry does not go off")
	b.stop()
}

// listenAsSystemd gives a function that waits for a notification.
func listenAsSystemd(b *box) func(words string) {
	path := filepath.Join(b.dir, "notify")
	socket, err := net.ListenPacket("unixgram", path)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { socket.Close() })
	b.env = append(b.env, "NOTIFY_SOCKET="+path, "WATCHDOG_USEC=2000000")
	return func(words string) {
		b.t.Helper()
		_ = socket.SetDeadline(time.Now().Add(patience))
		for packet := make([]byte, 4096); ; {
			n, _, err := socket.ReadFrom(packet)
			if err != nil {
				b.t.Fatalf("waiting for %s: %v", words, err)
			}
			if strings.Contains(string(packet[:n]), words) {
				return
			}
		}
	}
}

func TestSystemdHearsOfAGatewayWithNoBroker(t *testing.T) {
	t.Parallel()
	url := "mqtt://" + mqtttest.FreeAddr(t)
	b := newBox(t, url, fmt.Sprintf("[local]\nurl = %q\n", url))
	await := listenAsSystemd(b)
	b.start()
	await("READY=1")
	await("alerts: link (1)")
	await("WATCHDOG=1")
	await("WATCHDOG=1")
	b.stop()
	await("STOPPING=1")
}
