package fleet

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// lab is a folder, and the processes started in it.
type lab struct {
	dir       string
	processes []*process
}

type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // set before exited is closed
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

// build compiles the programs in tapwheel's own module, with its versions.
func (l *lab) build() error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/tapwheel/tapwheel").Output()
	if err != nil {
		return fmt.Errorf("run this in the bench folder: %w", err)
	}
	cmd := exec.Command("go", "build", "-o", l.dir, "./cmd/tapwheel", "./examples/backend", "github.com/nats-io/nats-server/v2")
	cmd.Dir = strings.TrimSpace(string(root))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// start writes text to a file, and runs a program with that file as its last
// argument. The output goes to the file's name with ".log" added.
func (l *lab) start(file, text, program string, args ...string) (*process, error) {
	if err := os.WriteFile(l.path(file), []byte(text), 0o600); err != nil {
		return nil, err
	}
	output, err := os.Create(l.path(file + ".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	p := &process{cmd: exec.Command(program, append(args, l.path(file))...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = output, output
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	l.processes = append(l.processes, p)
	return p, nil
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has already gone
	<-p.exited
}

func (l *lab) killAll() {
	for _, p := range slices.Backward(l.processes) { // brokers last, or every log would end in failures
		p.kill()
	}
}

// freeAddresses gives distinct loopback addresses that nothing listens on.
func freeAddresses(n int) (addresses []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// eventually polls until check passes.
func eventually(what string, every time.Duration, check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(every) {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return errors.Join(fmt.Errorf("waited %s for %s", patience, what), err)
		}
	}
}
