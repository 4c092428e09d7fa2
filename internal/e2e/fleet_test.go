package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/fleet"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestFleetListsGateways(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		backEnd := connectBackEnd(t, b.brokerURL)
		backEnd.apply("schedule", alwaysOn("a"))
		backEnd.statuses.Until(saying(`"devices":1`))
		backEnd.PublishRetained("tapwheel/东区/status", `{"online":true,"version":"v2","devices":9,"alert_counts":{"offline":3,"unconfirmed":2,"fault":1,"clock":1}}`)
		backEnd.PublishRetained("tapwheel/away/status", `{"online":false,"version":"v1"}`)
		backEnd.PublishRetained("tapwheel/odd/status", `{"online":true,"version":"\u001b[2J"}`)

		want := `GATEWAY  ONLINE             VERSION  DEVICES  OFFLINE  UNCONFIRMED  OTHER ALERTS
away     no                 v1       -        -        -            -
never    no status          -        -        -        -            -
odd      unreadable status  -        -        -        -            -
东区     yes                v2       9        3        2            clock 1, fault 1
`
		if got := b.cli("fleet", "东区", "away", "odd", "never"); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
		all := decode[[]fleet.Gateway](t, b.cli("fleet", "--json"))
		if len(all) != 4 || all[2].ID != "site" || !*all[2].Online || *all[2].Devices != 1 {
			t.Errorf("got %+v, want four gateways, with site online", all)
		}
		if strings.Contains(b.output.String(), "no connection to the broker") {
			t.Error("the gateway lost its connection")
		}
	})
}

func TestFleetNeedsOnlyABroker(t *testing.T) {
	t.Parallel()
	cloud := mqtttest.StartMosquitto(t)
	b := newBox(t, "", fmt.Sprintf("[local]\nlisten = %q\n[cloud]\nurl = %q\n", mqtttest.FreeAddr(t), cloud.URL))
	if got := b.cli("fleet", "--json"); !strings.Contains(got, "name the gateways") || !strings.HasSuffix(got, "[]\n") {
		t.Errorf("an empty broker gave %q", got)
	}
	mqtttest.Connect(t, cloud.URL).PublishRetained("tapwheel/other/status", `{"online":false,"version":"v1"}`)
	want := `[{"id":"other","online":false,"version":"v1","devices":null,"alert_counts":null}]` + "\n"
	if got := b.cli("fleet", "--json"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	b.refuses("gateway id", "fleet", "#")
	cloud.Stop()
	b.refuses(cloud.URL+": connection refused", "fleet")
}

func TestFleetWithAGuardedEmbeddedBroker(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	login, err := b.command("password", "office", "--role", "backend", "--generate").Output()
	if err != nil {
		t.Fatal(err)
	}
	b.configure(fmt.Sprintf("[local]\nlisten = %q\n%s", strings.TrimPrefix(b.brokerURL, "mqtt://"), login))
	b.start()
	if all := decode[[]fleet.Gateway](t, b.cli("fleet", "--json")); len(all) != 1 || all[0].ID != "site" {
		t.Errorf("got %+v, want site", all)
	}
	b.refuses("serves only site", "fleet", "other")
}

// exampleBackEnd runs examples/backend against one box.
type exampleBackEnd struct{ *box }

// The schedules take more than one page of sync.
const exampleDevices = 300

// launch wants a revision for every device of the box, and the other gateways
// to answer. The first broker that it is given is down.
func (e exampleBackEnd) launch(revision int, others ...string) *box {
	var schedules []string
	for i := range exampleDevices {
		schedules = append(schedules, fmt.Sprintf(`{"device":"d%d","revision":%d,"windows":[{"days":"daily","on":"0%[2]d:00","off":"18:00"}]}`, i, revision))
	}
	wanted := `"site":[` + strings.Join(schedules, ",") + `]`
	for _, id := range others {
		wanted += fmt.Sprintf(`,%q:[]`, id)
	}
	run := &box{t: e.t, output: &output{grew: make(chan struct{}, 1)}}
	run.process = exec.Command(exampleProgram, "-broker", "mqtt://"+mqtttest.FreeAddr(e.t)+","+e.brokerURL,
		"-resend", "1s", "-timeout", patience.String(), e.write("wanted.json", "{"+wanted+"}"))
	run.process.Stdout, run.process.Stderr = run.output, run.output
	if err := run.process.Start(); err != nil {
		e.t.Fatal(err)
	}
	e.t.Cleanup(run.kill)
	return run
}

// ends waits for a run to say the words and to exit with the status.
func (e exampleBackEnd) ends(run *box, status int, words string) {
	e.t.Helper()
	err := run.process.Wait()
	if run.process.ProcessState.ExitCode() != status || !strings.Contains(run.output.String(), words) {
		e.t.Fatalf("got %v, want status %d and %q in:\n%s", err, status, words, run.output)
	}
}

// requireRevision asks the gateway itself.
func (e exampleBackEnd) requireRevision(revision int) {
	e.t.Helper()
	current := 0
	for _, d := range decode[control.Status](e.t, e.cli("status", "--json")).Devices {
		if d.Revision != nil && *d.Revision == int64(revision) && !d.Modified {
			current++
		}
	}
	if got := e.cli("get", "d7", "--json"); current != exampleDevices || !strings.Contains(got, fmt.Sprintf(`"0%d:00"`, revision)) {
		e.t.Fatalf("%d devices have revision %d, and d7 has %s", current, revision, got)
	}
}

func TestExampleBackEnd(t *testing.T) {
	t.Parallel()
	broker := mqtttest.StartMosquitto(t)
	e := exampleBackEnd{newBox(t, broker.URL, fmt.Sprintf("[local]\nurl = %q\n", broker.URL))}

	t.Log("a gateway that is away, and a broker that restarts meanwhile")
	run := e.launch(1)
	run.awaitOutput(": connected")
	broker.Stop()
	broker.Start()
	e.start()
	e.ends(run, 0, "converged: 1 of 1")
	e.requireRevision(1)
	e.cli("backup", "old.db")

	t.Log("schedules that were edited or deleted on site")
	e.ends(e.launch(2), 0, "site: 300 to push")
	e.cli("set", e.write("edit.json", alwaysOn("d7")))
	e.cli("delete", "d8")
	e.ends(e.launch(2), 0, "site: 2 to push")
	e.requireRevision(2)

	t.Log("a file that is older than the gateway")
	e.ends(e.launch(1), 1, "newer than the wanted 1")
	e.requireRevision(2)

	t.Log("a gateway that is restored after it has converged")
	run = e.launch(2, "absent")
	run.awaitOutput("site: converged")
	replies := mqtttest.Connect(t, broker.URL).Subscribe(prefix + "/reply")
	e.stop()
	e.cli("restore", "old.db")
	e.start()
	for changed := 0; changed < exampleDevices; {
		if reply := decode[api.Reply](t, replies.Next().Payload); reply.Outcome != nil && !reply.Duplicate {
			changed += reply.Changed
		}
	}
	e.requireRevision(2)
}
