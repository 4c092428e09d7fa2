//go:build !peer

package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tapwheel/tapwheel/bench/aged"
	"github.com/tapwheel/tapwheel/bench/result"
)

func init() {
	options := aged.Options{Sizes: []int{300, 3_000, 30_000}, Only: regexp.MustCompile(""), Out: os.Stdout}
	flag.Func("sizes", "aged: the `devices` at each site (default 300,3000,30000)", func(list string) error {
		options.Sizes = nil
		for text := range strings.SplitSeq(list, ",") {
			size, err := strconv.Atoi(text)
			if options.Sizes = append(options.Sizes, size); err != nil {
				return err
			}
		}
		return nil
	})
	flag.Func("only", "aged: a `pattern` for the works to run, such as 'backup|history.*command'", func(text string) (err error) {
		options.Only, err = regexp.Compile(text)
		return err
	})
	works["aged"] = func(b *bench) ([]result.Row, error) {
		options.Runs, options.Dir, options.NewBox = b.runs, b.dir, b.newAgedBox
		return aged.Run(options)
	}
}

// agedBox is a rig whose devices are the aged site's.
type agedBox struct{ *rig }

func (b *bench) newAgedBox(seed string) (aged.Box, error) {
	// Whole minutes, since RFC 3339 drops an offset's seconds, and the command line compares the times that it is given.
	r, err := b.newRig(setup{broker: roomy(defaultInflight), offset: zoneOffset(aged.TimeOfDay, time.Now().Truncate(time.Minute))})
	if err != nil {
		return nil, err
	}
	r.seed = seed
	return agedBox{r}, nil
}

func (a agedBox) Broker() string      { return a.address }
func (a agedBox) HTTP() string        { return a.httpAddress }
func (a agedBox) Dir() string         { return a.dir }
func (a agedBox) Stop()               { a.gateway.stop(syscall.SIGTERM) }
func (a agedBox) Close()              { a.close() }
func (a agedBox) CPUSeconds() float64 { return a.gateway.cpuSeconds() }
func (a agedBox) MiB() (now, peak float64) {
	return a.gateway.counter("status", "VmRSS") / 1024, a.gateway.peakMiB()
}

func (a agedBox) Start(config string) error {
	a.config = config
	return a.startGateway()
}

func (a agedBox) Settle(devices int) error {
	a.Devices = devices
	return a.settle()
}

func (a agedBox) ForgetPeak() error {
	return os.WriteFile(a.gateway.file("clear_refs"), []byte("5"), 0o600)
}

// Command polls for the peak, since the one that wait gives includes the parent's.
func (a agedBox) Command(args ...string) (peakMiB float64, err error) {
	cmd := exec.Command(a.program, append([]string{"--config", filepath.Join(a.dir, "config.toml")}, args...)...)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), "ZONEINFO="+a.dir)
	p, err := startProcess(cmd)
	if err != nil {
		return 0, err
	}
	for {
		select {
		case <-p.exited:
			if !cmd.ProcessState.Success() {
				err = p.ended()
			}
			return peakMiB, err
		case <-time.After(time.Millisecond):
			if peak := p.peakMiB(); peak > peakMiB {
				peakMiB = peak
			}
		}
	}
}
