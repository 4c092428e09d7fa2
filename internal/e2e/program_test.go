package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

const (
	prefix = "tapwheel/site"
	// patience is long because it only ever delays a test that fails.
	patience = 2 * time.Minute
)

// The paths of the built tapwheel and of the built example of a back end.
var program, exampleProgram string

func TestMain(m *testing.M) {
	// These tests mostly wait, so more run at once than there are cores. -parallel overrides it.
	if err := flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
	dir, err := os.MkdirTemp("", "tapwheel-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	defer closeChromium()
	program, exampleProgram = filepath.Join(dir, "tapwheel"), filepath.Join(dir, "backend")
	build := exec.Command("go", "build", "-ldflags=-s", "-o", dir, "../../cmd/tapwheel", "../../examples/backend")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// box is a configuration, a state folder, and the gateway running on them.
type box struct {
	t   *testing.T
	dir string
	// brokerURL is the devices' broker.
	brokerURL string
	env       []string

	process *exec.Cmd
	output  *output
}

// newBox writes a configuration: the id "site", UTC, and then the given text.
func newBox(t *testing.T, brokerURL, configuration string) *box {
	b := &box{t: t, dir: t.TempDir(), brokerURL: brokerURL}
	b.configure(configuration)
	t.Cleanup(func() {
		b.kill()
		if t.Failed() && b.output != nil {
			t.Logf("the gateway's last run printed:\n%s", b.output)
		}
	})
	return b
}

func embeddedBox(t *testing.T) *box {
	address := mqtttest.FreeAddr(t)
	return newBox(t, "mqtt://"+address, fmt.Sprintf("[local]\nlisten = %q\n", address))
}

func mosquittoBox(t *testing.T) *box {
	url := mqtttest.StartMosquitto(t).URL
	return newBox(t, url, fmt.Sprintf("[local]\nurl = %q\n", url))
}

// withEachBroker runs a test on the embedded broker and on Mosquitto.
func withEachBroker(t *testing.T, test func(*testing.T, *box)) {
	t.Parallel()
	for name, build := range map[string]func(*testing.T) *box{"embedded": embeddedBox, "mosquitto": mosquittoBox} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, build(t))
		})
	}
}

func (b *box) configure(text string) {
	if !strings.Contains(text, "[http]") {
		text += "\n[http]\nlisten = \"127.0.0.1:0\"\n" // the usual port would serve only one box at a time
	}
	b.write("config.toml", "id = \"site\"\ntimezone = \"UTC\"\nstate_dir = \"state\"\n"+text)
}

// write puts a file beside the configuration, and gives its path.
func (b *box) write(name, text string) string {
	b.t.Helper()
	path := filepath.Join(b.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		b.t.Fatal(err)
	}
	return path
}

// install copies a file to beside the configuration.
func (b *box) install(name, from string) {
	b.t.Helper()
	text, err := os.ReadFile(from)
	b.must(err)
	b.write(name, string(text))
}

func (b *box) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program, append(args, "--config", filepath.Join(b.dir, "config.toml"))...)
	cmd.Dir = b.dir
	// The runtime folder takes what a killed gateway would leave in /dev/shm.
	cmd.Env = append(append(os.Environ(), "RUNTIME_DIRECTORY="+b.dir), b.env...)
	return cmd
}

// cli runs a command that must succeed, and gives its output.
func (b *box) cli(args ...string) string {
	b.t.Helper()
	var err error
	text := pastStalls(func() (string, bool) {
		var printed []byte
		printed, err = b.command(args...).CombinedOutput()
		return string(printed), err == nil
	})
	if err != nil {
		b.t.Fatalf("tapwheel %s: %v\n%s", strings.Join(args, " "), err, text)
	}
	return text
}

// stalledDisk is in the refusal of a request that arrives behind a very slow write.
const stalledDisk = "has not finished a write"

// pastStalls sends a request again for as long as it is refused for that, as any sender should.
func pastStalls(send func() (answer string, accepted bool)) string {
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		if answer, accepted := send(); accepted || !strings.Contains(answer, stalledDisk) || time.Now().After(deadline) {
			return answer
		}
	}
}

// refuses runs a command that must fail with a message that has the given words.
func (b *box) refuses(words string, args ...string) {
	b.t.Helper()
	text, err := b.command(args...).CombinedOutput()
	if err == nil || !strings.Contains(string(text), words) {
		b.t.Fatalf("tapwheel %s: got %v and %q, want a failure that says %q", strings.Join(args, " "), err, text, words)
	}
}

// start runs the gateway, and returns once its log says that it has started.
func (b *box) start(args ...string) {
	b.t.Helper()
	b.launch(args...)
	b.awaitOutput(prefix + "/request/schedule")
}

func (b *box) launch(args ...string) {
	b.t.Helper()
	b.process, b.output = b.command(append([]string{"run"}, args...)...), &output{grew: make(chan struct{}, 1)}
	b.process.Stdout, b.process.Stderr = b.output, b.output
	if err := b.process.Start(); err != nil {
		b.t.Fatal(err)
	}
}

func (b *box) awaitOutput(words string) {
	b.t.Helper()
	deadline := time.After(patience)
	for !strings.Contains(b.output.String(), words) {
		select {
		case <-b.output.grew:
		case <-deadline:
			b.t.Fatalf("the gateway never printed %q", words)
		}
	}
}

// kill is kill -9.
func (b *box) kill() { _ = b.end(syscall.SIGKILL) }

// stop sends SIGTERM, which must end the gateway with status 0.
func (b *box) stop() {
	b.t.Helper()
	if err := b.end(syscall.SIGTERM); err != nil {
		b.t.Fatalf("after SIGTERM: %v", err)
	}
}

func (b *box) end(signal syscall.Signal) error {
	if b.process == nil {
		return nil
	}
	_ = b.process.Process.Signal(signal) // fails only if it has already gone
	defer func() { b.process = nil }()
	return b.process.Wait()
}

// output collects what a process prints.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
	grew chan struct{}
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case o.grew <- struct{}{}:
	default:
	}
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
