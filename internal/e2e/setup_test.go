package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// boxWithLogins has the embedded broker, and the logins backend and lobby.
func boxWithLogins(t *testing.T, more string) *box {
	b := embeddedBox(t)
	text := fmt.Sprintf("[local]\nlisten = %q\n", strings.TrimPrefix(b.brokerURL, "mqtt://"))
	for name, rights := range map[string]string{"backend": "role = 'backend'", "lobby": "device = 'lobby'"} {
		hash, err := broker.HashPassword(loginPasswords[name])
		b.must(err)
		text += fmt.Sprintf("[logins.%s]\npassword_hash = %q\n%s\n", name, hash, rights)
	}
	b.configure(text + more)
	return b
}

// movedToMosquitto is boxWithLogins after a setup that was given the passwords.
func movedToMosquitto(t *testing.T, more string) *box {
	b := boxWithLogins(t, more)
	b.cli("setup", "--yes", "--passwords", b.write("known", fmt.Sprintf("backend %s\r\nlobby %s\r\n", loginPasswords["backend"], loginPasswords["lobby"])))
	startMosquittoOf(b)
	return b
}

func startMosquittoOf(b *box) {
	main, err := os.ReadFile(filepath.Join(b.dir, "mosquitto", "mosquitto.conf"))
	b.must(err)
	mqtttest.StartMosquittoFrom(b.t, strings.TrimPrefix(b.brokerURL, "mqtt://"), string(main))
}

func TestSetupMovesASiteOnlyWithItsHeatersOffAndAYes(t *testing.T) {
	t.Parallel()
	b := boxWithLogins(t, "")
	b.start()
	connect := func(name, password string) *mqtttest.Client {
		return mqtttest.ConnectAs(t, b.brokerURL, mqtttest.Login{Username: name, Password: password})
	}
	statuses := connect("backend", loginPasswords["backend"]).Subscribe(prefix + "/devices/lobby/status")
	lobby := connect("lobby", loginPasswords["lobby"])
	b.cli("device", "lobby")
	b.eventually("the gateway hears the device", func() bool {
		lobby.Publish(prefix+"/devices/lobby/state", "on")
		return b.statusOf("lobby").Reported == devices.On
	})
	statuses.Until(saying(`"reported":"on"`))
	b.refuses("would stay on until given the new login or address: lobby", "setup", "--yes")
	lobby.Publish(prefix+"/devices/lobby/state", "off")
	statuses.Until(saying(`"reported":"off"`))
	b.refuses("nothing was changed", "setup")

	said := b.cli("setup", "--yes")
	if !strings.Contains(said, "whatever logged in as lobby must be given the new login plugs") {
		t.Errorf("it did not say what to enter again:\n%s", said)
	}
	b.stop()
	startMosquittoOf(b)
	b.start()
	commands := connect("plugs", regexp.MustCompile(`password +(\w{26})`).FindStringSubmatch(said)[1]).Subscribe(prefix + "/devices/lobby/command")
	b.cli("on", "lobby", "--for", "1h")
	commands.Until(saying(`"state":"on"`))
}

func TestSetupEndsWithALinkToAConsoleThatHasItsCertificate(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	console := mqtttest.FreeAddr(t)
	b.configure(fmt.Sprintf("[http]\nlisten = %q\n", console))
	said := b.cli("setup", "--yes", "--broker", "embedded", "--listen", strings.TrimPrefix(b.brokerURL, "mqtt://"))
	if !regexp.MustCompile("https://" + console + `/\S{20}`).MatchString(said) {
		t.Errorf("there is no sign-in link:\n%s", said)
	}
	b.start()
	b.awaitOutput("https://" + console)
	if people := b.cli("user", "list"); !strings.Contains(people, "admin") {
		t.Errorf("the people are:\n%s", people)
	}
	certificate, err := os.ReadFile(filepath.Join(b.dir, "console.pem"))
	b.must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	conn, err := tls.Dial("tcp", console, &tls.Config{RootCAs: roots})
	b.must(err)
	conn.Close()
}
