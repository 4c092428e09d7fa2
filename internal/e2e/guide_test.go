package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// shell runs a script in the box's folder, where `tapwheel` has the box's configuration.
func (b *box) shell(script string) string {
	b.t.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", `tapwheel() { "$0" "$@" --config config.toml; }`+"\n"+script, program)
	cmd.Dir, cmd.Env = b.dir, b.command().Env
	text, err := cmd.CombinedOutput()
	if err != nil {
		b.t.Fatalf("%s\n%v\n%s", script, err, text)
	}
	return string(text)
}

func TestOperatorsGuide(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	connectBackEnd(t, b.brokerURL)
	answerEveryCommand(t, b.brokerURL)

	page, err := os.ReadFile("../../docs/operating.md")
	if err != nil {
		t.Fatal(err)
	}
	var printed string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1) {
		printed += b.shell(string(block[1]))
	}
	september, _ := os.ReadFile(filepath.Join(b.dir, "september.csv"))
	for _, want := range []string{
		`Mon 2027-01-25 .* off +holiday: Winter break`,
		`group classrooms: on from .* 19:00 \+00:00 until .* 22:30 \+00:00`,
		`group classrooms: off from .* until Mon .* 00:00 \+00:00`,
		`Because: +it was locked off at .* \(descaling\)`,
		`Outranks: +the schedule of group classrooms has`,
		`guard \(Guardhouse\) should be off.\nBecause: +an override \(command line\) has it off`,
		`guard +override off +command line`,
		`classrooms +\(2 devices\)`,
		`classrooms,room-101,Class 1A,0.000,0.000,720.000,,`,
	} {
		if !regexp.MustCompile(want).MatchString(printed + string(september)) {
			t.Errorf("nothing matches %q in:\n%s%s", want, printed, september)
		}
	}
}

// answerEveryCommand plays every native device.
func answerEveryCommand(t *testing.T, url string) {
	client := mqtttest.Connect(t, url)
	client.Answer(prefix+"/devices/+/command", func(m mqtttest.Received) (topic, payload string) {
		return strings.TrimSuffix(m.Topic, "command") + "state", m.Payload
	})
}
