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

func TestSocketMovesToTheRuntimeFolder(t *testing.T) {
	state := t.TempDir()
	t.Setenv("RUNTIME_DIRECTORY", t.TempDir())
	must(t, os.MkdirAll(filepath.Join(state, socketName, "x"), 0o750)) // not even root can put a socket here

	listener, err := Listen(state)
	must(t, err)
	defer listener.Close()
	conn, err := Client{StateDir: state}.dial(t.Context(), "", "")
	must(t, err)
	must(t, conn.Close())
	if _, err := (Client{StateDir: t.TempDir()}).dial(t.Context(), "", ""); err == nil {
		t.Error("a call about another state folder reached this gateway")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
