package main

import (
	"bytes"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process is a child, which dies with the benchmark.
type process struct {
	cmd     *exec.Cmd
	started time.Time
	exited  chan struct{}
	// messages comes through a pipe, so that it is not counted as a write to disk.
	messages bytes.Buffer
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, exited: make(chan struct{}), started: time.Now()}
	cmd.Stderr, cmd.SysProcAttr = &p.messages, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // ended reports it
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal)
	<-p.exited
}

func (p *process) kill() { p.stop(syscall.SIGKILL) }

// ended gives the last words of a process that has exited, and nil while it runs.
func (p *process) ended() error {
	select {
	case <-p.exited:
		text := p.messages.String()
		return fmt.Errorf("%s ended, %v: %s", p.cmd.Path, p.cmd.ProcessState, text[max(0, len(text)-2000):])
	default:
		return nil
	}
}

func (p *process) awaitPort(address string) error {
	return await(address, 10*time.Millisecond, func() (bool, error) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			return true, conn.Close()
		}
		return false, p.ended()
	})
}

func (p *process) file(name string) string {
	return fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, name)
}

// counter is NaN once the process has gone, which fails any row made from it.
func (p *process) counter(file, key string) float64 {
	return number(strings.TrimSuffix(field(p.file(file), key), " kB"))
}

func (p *process) peakMiB() float64 { return p.counter("status", "VmHWM") / 1024 }

func (p *process) cpuSeconds() float64 {
	const userField, systemField, ticksPerSecond = 11, 12, 100 // counted from after the name
	stat, err := os.ReadFile(p.file("stat"))
	if err != nil {
		return math.NaN()
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	return (number(fields[userField]) + number(fields[systemField])) / ticksPerSecond
}

// field reads a "key: value" line of a file, or gives "".
func field(path, key string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	// A connection that this end closes first keeps the kernel from handing the port out for a minute.
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return "", err
	}
	defer client.Close()
	accepted, err := listener.Accept()
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), accepted.Close()
}

func hardware() string {
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	load, _ := os.ReadFile("/proc/loadavg")
	help, _ := exec.Command(mosquittoProgram(), "-h").Output() // it exits with 3
	broker, _, _ := strings.Cut(string(help), "\n")
	return fmt.Sprintf("%d cores of %s (%s), %.1f GiB, Linux %s, %s, %s; load average %.4s",
		runtime.NumCPU(), field("/proc/cpuinfo", "model name"), runtime.GOARCH,
		number(strings.TrimSuffix(field("/proc/meminfo", "MemTotal"), " kB"))/(1<<20),
		bytes.TrimSpace(kernel), runtime.Version(), broker, load)
}
