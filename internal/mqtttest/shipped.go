package mqtttest

import (
	"os"
	"testing"
)

// StartMosquittoFrom is StartMosquitto for a whole configuration, one of whose
// listeners is at addr.
func StartMosquittoFrom(t testing.TB, addr, configuration string) *Mosquitto {
	t.Helper()
	m := &Mosquitto{t: t, program: findMosquitto(t), folder: t.TempDir(), Addr: addr, URL: "mqtt://" + addr}
	if err := os.WriteFile(m.file("conf"), []byte(configuration+"\nuser root\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Stop)
	m.Start()
	return m
}
