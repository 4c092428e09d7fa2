package timers

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// A contender is one implementation of timers.
type contender string

const (
	scheduler  contender = "Scheduler"
	handDriven contender = "Wheel"
	afterFunc  contender = "time.AfterFunc"
	netty      contender = "Netty"
)

const (
	nettyTick = time.Millisecond
	nettyJars = "/usr/share/java/netty-common.jar:/usr/share/java/jctools-core.jar"
)

//go:embed Netty.java
var nettySource []byte

// compileNetty leaves Netty.class in dir.
func compileNetty(dir string) error {
	source := filepath.Join(dir, "Netty.java")
	if err := os.WriteFile(source, nettySource, 0o600); err != nil {
		return err
	}
	if output, err := exec.Command("javac", "-cp", nettyJars, source).CombinedOutput(); err != nil {
		return fmt.Errorf("compiling the Netty peer, which needs default-jdk-headless and libnetty-java: %w\n%s", err, output)
	}
	return nil
}

// A process is a running contender. After its first error it does nothing more.
type process struct {
	cmd      *exec.Cmd
	in       io.WriteCloser
	out      io.Reader
	messages bytes.Buffer
	err      error
}

// start runs a contender and sends it the script. classes holds Netty.class.
func start(ctx context.Context, name contender, classes string, s script) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.CommandContext(ctx, self)}
	if name == netty {
		// A fixed, touched heap spares Java its growth and its page faults.
		p.cmd = exec.CommandContext(ctx, "java", "-XX:+UseParallelGC", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch",
			"-cp", nettyJars+":"+classes, "Netty", strconv.FormatInt(nettyTick.Milliseconds(), 10), strconv.Itoa(slots))
	}
	p.cmd.Env = append(os.Environ(), contenderVariable+"="+string(name))
	p.cmd.Stderr = &p.messages
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.out, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.send([]int64{s.timers, int64(len(s.steps) / stepSize)})
	p.send(s.steps)
	return p, nil
}

func (p *process) send(data any) {
	if p.err == nil {
		p.err = binary.Write(p.in, binary.BigEndian, data)
	}
}

func (p *process) ask(c command) (answer int64) {
	if p.send(c); p.err == nil {
		p.err = binary.Read(p.out, binary.BigEndian, &answer)
	}
	return answer
}

// do fails unless c takes effect on every one of its timers.
func (p *process) do(c command) {
	if done := p.ask(c); p.err == nil && done != c.To-c.From {
		p.err = fmt.Errorf("op %d took effect on %d timers of %d", c.Op, done, c.To-c.From)
	}
}

// cpu returns the CPU time so far of all the process's threads.
func (p *process) cpu() time.Duration {
	var t unix.Timespec
	if p.err == nil {
		clock := int32(^p.cmd.Process.Pid<<3 | 2) // as clock_getcpuclockid(3) makes it
		p.err = unix.ClockGettime(clock, &t)
	}
	return time.Duration(t.Nano())
}

// close ends the process and returns its first error.
func (p *process) close() error {
	if err := errors.Join(p.err, p.in.Close(), p.cmd.Wait()); err != nil {
		return fmt.Errorf("%w\n%s", err, &p.messages)
	}
	return nil
}
