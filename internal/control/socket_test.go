package control

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSocketIsPrivateAndReachableAtAnyDepth(t *testing.T) {
	for name, folder := range map[string]string{"short": "s", "long": strings.Repeat("deep", 50)} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), folder)
			path := filepath.Join(dir, socketName)
			must(t, os.Mkdir(dir, 0o750))
			must(t, os.WriteFile(path, nil, 0o600)) // as a killed gateway leaves something behind

			listener, err := Listen(dir)
			must(t, err)
			info, err := os.Stat(path)
			must(t, err)
			if info.Mode() != os.ModeSocket|0o660 {
				t.Errorf("mode %v, want a socket for user and group", info.Mode())
			}
			client := Client{StateDir: dir}
			conn, err := client.dial(t.Context(), "", "")
			must(t, err)
			must(t, conn.Close())

			must(t, listener.Close())
			if _, err := client.Status(t.Context()); err == nil || !strings.Contains(err.Error(), "no gateway is running") {
				t.Errorf("after closing: %v", err)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
