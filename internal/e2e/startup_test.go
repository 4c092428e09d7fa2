package e2e

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestDemoSwitchesItsDispensers(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start("--demo")
	b.awaitOutput("switched on")
	b.awaitOutput("switched off")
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
