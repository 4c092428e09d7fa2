// Package aged times every feature of a site that has run for a year, through
// each way in, with its memory and the lateness that it causes to due commands.
package aged

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

// TimeOfDay is what a box's clock shows at its start. The site is open then.
const TimeOfDay = 12 * time.Hour

// Box is a running Mosquitto, and the real program beside it.
type Box interface {
	Broker() string
	// Dir holds config.toml and the folder "state". Commands run there.
	Dir() string
	// Start adds to the configuration.
	Start(config string) error
	HTTP() string
	// Settle waits until so many devices have confirmed, and the gateway is quiet.
	Settle(devices int) error
	Command(args ...string) (peakMiB float64, err error)
	CPUSeconds() float64
	MiB() (now, peak float64)
	ForgetPeak() error
	Stop()
	Close()
}

// Options says what to run.
type Options struct {
	Sizes []int
	Only  *regexp.Regexp // tried on "work, way"
	Runs  int
	Dir   string
	// NewBox starts from a copy of the database in the folder seed, if that is named.
	NewBox func(seed string) (Box, error)
	Out    io.Writer // takes the table of every work
}

// trials each need a box of their own, and run at one size.
var trials = []struct {
	name string
	size int
	run  func(*site) ([]result.Row, error)
}{
	{"a day", 300, (*site).day},
	{"RSS", 300, (*site).memory},
	{"a plug's report", 3_000, (*site).reports},
	{"republish", 3_000, (*site).republish},
}

// Run prints what each work costs, and gives the figures that have targets.
func Run(o Options) (rows []result.Row, err error) {
	for _, size := range o.Sizes {
		s := &site{size: size, runs: o.Runs, dir: o.Dir, newBox: o.NewBox}
		if err := s.build(); err != nil {
			return rows, fmt.Errorf("building a site of %d: %w", size, err)
		}
		costs := s.timeWorks(o.Only)
		if err := printCosts(o.Out, size, costs); err != nil {
			return rows, err
		}
		rows = append(rows, s.judge(costs)...)
		for _, trial := range trials {
			if trial.size == size && o.Only.MatchString(trial.name) {
				log.Printf("aged: %s", trial.name)
				more, failure := trial.run(s)
				rows, err = append(rows, more...), errors.Join(err, failure)
			}
		}
	}
	return rows, err
}

// cost is the median of a work's times and of its worst latenesses, and the most of its memories. All are NaN if it failed.
type cost struct {
	work
	ms, lateMS             float64
	gatewayMiB, commandMiB float64
}

func (s *site) timeWorks(only *regexp.Regexp) (costs []cost) {
	var r *run
	defer func() { r.close() }()
	for _, w := range works {
		if !only.MatchString(w.title()) {
			continue
		}
		var c cost
		var err error
		if r == nil || r.swollen(w) {
			r.close()
			r, err = s.startProbed()
		}
		if err == nil {
			c, err = r.measure(w)
		}
		if err != nil {
			log.Printf("aged: %s, %d devices FAILED: %v", w.title(), s.size, err)
			r.close()
			r, c = nil, cost{w, math.NaN(), math.NaN(), math.NaN(), math.NaN()}
		}
		costs = append(costs, c)
	}
	return costs
}

func printCosts(out io.Writer, size int, costs []cost) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%d devices\tway\tms\tgateway, MiB more\tcommand, MiB more\tworst ms late\n", size)
	for _, c := range costs {
		command := ""
		if c.way == commandLine {
			command = fmt.Sprintf("%.0f", c.commandMiB)
		}
		fmt.Fprintf(&text, "%s\t%s\t%.1f\t%.0f\t%s\t%.1f\n", c.name, c.way, c.ms, c.gatewayMiB, command, c.lateMS)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text.String()+"\n")
	return errors.Join(err, table.Flush())
}

func (s *site) judge(costs []cost) (rows []result.Row) {
	var latest cost
	for _, c := range costs {
		if c.streams {
			rows = append(rows, s.atMost(c.title()+": gateway", c.gatewayMiB, "MiB more", 15))
		}
		if c.streams && c.way == commandLine {
			rows = append(rows, s.atMost(c.title()+": command", c.commandMiB, "MiB more", 15))
		}
		if limit, has := c.limitMS[s.size]; has {
			rows = append(rows, s.atMost(c.title(), c.ms, "ms", limit))
		}
		if c.lateMS > latest.lateMS || math.IsNaN(c.lateMS) {
			latest = c
		}
	}
	if len(costs) > 0 {
		rows = append(rows, s.atMost("worst command, during "+latest.title(), latest.lateMS, "ms late", 20))
	}
	return rows
}

func (s *site) atMost(work string, ours float64, unit string, limit float64) result.Row {
	return result.Row{Work: fmt.Sprintf("aged %d: %s", s.size, work), Ours: ours, Unit: unit, Target: fmt.Sprintf("at most %g", limit), Met: ours <= limit}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[(len(values)-1)/2] }

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// patience is long because it only ever delays a run that fails.
const patience = 2 * time.Minute

func await(what string, holds func() bool) error {
	for end := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(end) {
			return fmt.Errorf("waited %v for %s", patience, what)
		}
	}
	return nil
}
