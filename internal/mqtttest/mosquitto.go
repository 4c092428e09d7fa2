// Package mqtttest gives tests a real Mosquitto and a plain MQTT client, both
// on loopback and both cleaned up when the test ends.
package mqtttest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience is long because it only ever delays a test that fails.
const patience = 2 * time.Minute

// Mosquitto is a broker process that belongs to one test.
type Mosquitto struct {
	URL, Addr string

	t               testing.TB
	program, folder string
	process         *os.Process
	exited          chan struct{}
}

// StartMosquitto runs Mosquitto on a free port, open to anonymous clients
// unless the extra lines of configuration say otherwise. If it is not
// installed the test is skipped, or fails when $CI is set.
func StartMosquitto(t testing.TB, extraConfig ...string) *Mosquitto {
	t.Helper()
	m := &Mosquitto{t: t, program: findMosquitto(t), folder: t.TempDir(), Addr: FreeAddr(t)}
	m.URL = "mqtt://" + m.Addr
	host, port, _ := net.SplitHostPort(m.Addr)
	lines := append([]string{
		fmt.Sprintf("listener %s %s", port, host),
		"allow_anonymous true",
		"set_tcp_nodelay true",
		"user root", // if run as root, stay able to read the test's files
	}, extraConfig...)
	if err := os.WriteFile(m.file("conf"), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Stop)
	m.Start()
	return m
}

func findMosquitto(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"mosquitto", "/usr/sbin/mosquitto"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Lacks(t, "mosquitto is not installed")
	return ""
}

// Lacks ends a test that this machine cannot run: it is skipped, or fails when $CI is set.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what + ", and CI skips nothing")
	}
	t.Skip(what)
}

func (m *Mosquitto) file(extension string) string {
	return filepath.Join(m.folder, "mosquitto."+extension)
}

// Start runs the broker again after Stop, on the same port, and returns once
// it listens.
func (m *Mosquitto) Start() {
	m.t.Helper()
	if m.process != nil {
		m.t.Fatal("mosquitto is already running")
	}
	log, err := os.Create(m.file("log"))
	if err != nil {
		m.t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(m.program, "-c", m.file("conf"))
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	exited := make(chan struct{})
	m.process, m.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // being killed is its normal end
		close(exited)
	}()
	if !m.awaitListening() {
		output, _ := os.ReadFile(m.file("log"))
		m.t.Fatalf("mosquitto did not start:\n%s", output)
	}
}

func (m *Mosquitto) awaitListening() bool {
	deadline := time.After(patience)
	for {
		if conn, err := net.Dial("tcp", m.Addr); err == nil {
			conn.Close()
			return true
		}
		select {
		case <-m.exited:
			return false
		case <-deadline:
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// Stop kills the broker, as a crash would, and waits for it to go.
func (m *Mosquitto) Stop() {
	if m.process != nil {
		_ = m.process.Kill() // fails only if it has already gone
		<-m.exited
		m.process = nil
	}
}

// PasswordFile makes a Mosquitto password file from user names and passwords.
func PasswordFile(t testing.TB, passwords map[string]string) string {
	t.Helper()
	findMosquitto(t)
	var text strings.Builder
	for name, password := range passwords {
		fmt.Fprintf(&text, "%s:%s\n", name, password)
	}
	path := filepath.Join(t.TempDir(), "passwords")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("mosquitto_passwd", "-U", path).CombinedOutput(); err != nil {
		t.Fatalf("mosquitto_passwd: %v\n%s", err, output)
	}
	return path
}
