package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tapwheel": main}) }

// siteConfig is site.toml in every script that brings none of its own.
const siteConfig = `id = "site-1"
timezone = "Asia/Shanghai"
state_dir = "state"
[http]
listen = "127.0.0.1:0"
[local]
listen = "127.0.0.1:0"
`

// TestScripts runs the real program through testdata/*.txtar.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               setUpScript,
		Cmds:                scriptCommands,
	})
}

func setUpScript(env *testscript.Env) error {
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	path := filepath.Join(env.WorkDir, "site.toml")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return os.WriteFile(path, []byte(siteConfig), 0o600)
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// exits STATUS COMMAND...
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		exit, _ := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
		if exit == nil || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("got %v, want exit status %s", exit, args[0])
		}
	},
	// await-gateway: until the one on site.toml takes requests over MQTT
	"await-gateway": func(ts *testscript.TestScript, _ bool, _ []string) {
		awaitOutput(ts, `"online":true`, "tapwheel", "status", "--json", "--config", "site.toml")
	},
	// await TEXT COMMAND...: until the command prints the text
	"await": func(ts *testscript.TestScript, _ bool, args []string) { awaitOutput(ts, args[0], args[1:]...) },
}

func awaitOutput(ts *testscript.TestScript, text string, command ...string) {
	poll := time.NewTicker(50 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		if ts.Exec(command[0], command[1:]...) == nil && strings.Contains(ts.ReadFile("stdout"), text) {
			return
		}
		<-poll.C
	}
	ts.Fatalf("%v never printed %q", command, text)
}
