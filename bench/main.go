// Command bench runs tapwheel and its peers in turn on the same work, and
// prints a table of ratios.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

// bench is the flags, and what the works share.
type bench struct {
	program, dir         string
	runs                 int
	small, medium, large int
	samples, updates     int
	inflight, rate       int
	length               time.Duration

	seeds map[site]string          // the folder of each database seeded so far
	leads map[string]time.Duration // how long each contender needs to get ready
}

var works = map[string]func(*bench) ([]result.Row, error){
	"lone": (*bench).lone, "burst": (*bench).burst, "answered": (*bench).answered,
	"update": (*bench).update, "start": (*bench).start, "midnight": (*bench).midnight,
	"embedded": (*bench).embedded, "idle": (*bench).idle, "soak": (*bench).soak,
}

var usualWorks = []string{"timers", "lone", "burst", "answered", "update", "start", "midnight", "embedded", "fleet"}

func main() {
	log.SetFlags(log.Ltime)
	if order := os.Getenv(peerVariable); order != "" {
		log.Fatal(runPeer(order))
	}
	b := &bench{seeds: map[site]string{}, leads: map[string]time.Duration{}}
	flag.StringVar(&b.program, "program", "", "the tapwheel to measure (default: built from the parent folder)")
	flag.StringVar(&b.dir, "dir", "/var/tmp", "where databases go; it should be on a real disk")
	flag.IntVar(&b.runs, "runs", 3, "runs to take the median of")
	flag.IntVar(&b.small, "small", 1_000, "devices at a small site")
	flag.IntVar(&b.medium, "medium", 10_000, "devices at a medium site")
	flag.IntVar(&b.large, "large", 100_000, "devices at a large site")
	flag.IntVar(&b.samples, "samples", 102, "lone: commands, over all runs")
	flag.IntVar(&b.updates, "updates", 5_000, "update: pipelined updates in a run")
	flag.IntVar(&b.inflight, "inflight", defaultInflight, "lone, burst: Mosquitto's max_inflight_messages")
	flag.IntVar(&b.rate, "rate", 100, "soak: requests a second")
	flag.DurationVar(&b.length, "for", 0, "idle, soak: how long (default 21m and 1h)")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: go run . [FLAG...] [WORK...]\nWorks: %v, and only if named, aged, idle and soak\n", usualWorks)
		flag.PrintDefaults()
	}
	var names []string
	for flag.Parse(); flag.NArg() > 0; _ = flag.CommandLine.Parse(flag.Args()[1:]) {
		names = append(names, flag.Arg(0))
	}
	unknown := slices.ContainsFunc(names, func(name string) bool { return works[name] == nil })
	if unknown || min(b.runs, b.small, b.medium, b.large, b.samples, b.updates, b.rate) < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if len(names) == 0 {
		names = usualWorks
	}
	if err := b.run(names); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(names []string) (err error) {
	if b.dir, err = os.MkdirTemp(b.dir, "tapwheel-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	go b.cleanUpOnSignal()
	if b.program == "" {
		b.program = filepath.Join(b.dir, "tapwheel")
		if err := build("go", "build", "-C", "..", "-o", b.program, "./cmd/tapwheel"); err != nil {
			return err
		}
	}
	if err := build("go", "build", "-tags", "peer", "-o", b.peerProgram(), "."); err != nil {
		return err
	}
	fmt.Printf("%s\nMedians of %d runs.\n\n", hardware(), b.runs)
	var rows []result.Row
	for _, name := range names {
		more, err := works[name](b)
		if rows = append(rows, more...); err != nil {
			log.Printf("%s: %v", name, err)
			rows = append(rows, result.Row{Work: name, Ours: math.NaN()})
		}
	}
	if err := result.Print(os.Stdout, rows); err != nil {
		return err
	}
	if slices.ContainsFunc(rows, func(row result.Row) bool { return math.IsNaN(row.Ours + row.Theirs) }) {
		return errors.New("some work failed; the causes are above")
	}
	return nil
}

func (b *bench) peerProgram() string { return filepath.Join(b.dir, "peer") }

func build(compiler string, args ...string) error {
	cmd := exec.Command(compiler, args...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	return nil
}

func (b *bench) cleanUpOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	<-signals
	_ = os.RemoveAll(b.dir)
	os.Exit(1)
}
