package sheet_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

var writers = map[string]func(io.Writer, sheet.Sheet) error{"csv": sheet.WriteCSV, "xlsx": sheet.WriteXLSX}

var calendarNames = []schedule.CalendarName{"cn", "none", "无", "2026", "01"}

var profiles = must(devices.LoadProfiles("tapwheel/site", nil))

// startGateway runs one on a database on disk, with calendars but no devices.
func startGateway(t testing.TB) (g *gateway.Gateway, stop func()) {
	db := must(store.Open(t.TempDir()))
	g = must(gateway.New(gateway.Settings{
		ID: "site", Zone: time.UTC, Policy: devices.DefaultPolicy,
		Profiles: profiles, Log: slog.New(slog.DiscardHandler),
	}, db, clock.System()))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { g.Run(ctx, func() {}) })
	stop = sync.OnceFunc(func() { cancel(); running.Wait(); check(db.Close()) })
	t.Cleanup(stop)
	for _, name := range calendarNames {
		submit(t, g, api.SetCalendar{Name: name})
	}
	return g, stop
}

func submit(t testing.TB, g *gateway.Gateway, changes ...api.Change) {
	t.Helper()
	if reply := <-g.Submit(api.Request{Verb: api.VerbImport, Changes: changes}); !reply.OK {
		t.Fatal(reply.Error)
	}
}

// apply sends a sheet as JSON, as the command does.
func apply(g *gateway.Gateway, s sheet.Sheet) sheet.Result {
	var sent sheet.Sheet
	check(json.Unmarshal(must(json.Marshal(s)), &sent))
	return sheet.Import(g, sent, false, api.Admin(api.SourceCommandLine))
}

// stored gives the rows of an export.
func stored(g *gateway.Gateway) string {
	_, rows, _ := strings.Cut(csvOf(sheet.Export(g.Records())), "\n")
	return rows
}

func TestWhatASheetLacksIsKept(t *testing.T) {
	g, _ := startGateway(t)
	const unlisted = "b,,,,native,,,none,,,,none,yes\n"
	for _, step := range [][2]string{
		{"device,name,profile,topic,days,on,off,timezone,calendars,enabled\na,Hall,tasmota,plug,mon,7:00,8:00,UTC,cn,no\nb,,,b,none,,,,none,",
			"a,Hall,,,tasmota,plug,,mon,07:00,08:00,UTC,cn,no\n" + unlisted},
		{"device,group,name\na,g,", "a,,g,,tasmota,plug,,mon,07:00,08:00,UTC,cn,no\n" + unlisted},
		{"device,days,on,off\na,tue,9:00,10:00", "a,,g,,tasmota,plug,,tue,09:00,10:00,UTC,cn,no\n" + unlisted},
		{"device,topic\na,plug2", "a,,g,,tasmota,plug2,,tue,09:00,10:00,UTC,cn,no\n" + unlisted},
		{"group,days,on,off\ng,sat,1:00,2:00", ",,g,,,,,sat,01:00,02:00,,,yes\na,,g,,tasmota,plug2,,tue,09:00,10:00,UTC,cn,no\n" + unlisted},
		{"device,profile,days,on,off\na,,,,", ",,g,,,,,sat,01:00,02:00,,\na,,g,,native,,,,,,,\nb,,,,native,,,none,,,,none\n"},
	} {
		wantProblems(t, apply(g, read(step[0])).Problems)
		wantText(t, stored(g), step[1])
	}
}

func TestTheGatewaysProblemsComeWithTheRest(t *testing.T) {
	g, _ := startGateway(t)
	wantProblems(t, apply(g, read(`device,profile,topic,days,on,off,calendars
good,tasmota,plug,,,,
a,tasmota,plug,,,,
b,tasmota,a/+,,,,
c,,,mon,7:00,8:00,
c,,,tue,7:00,8:00,"cn, school"
d,sonoff,x,mon,7:00,25:00,`)).Problems,
		"row 2, column C (topic) … plug", "row 3, column C (topic) … plug", "row 4, column C (topic) … '+'", "row 6, column G (calendars) … school",
		"row 7, column F (off)", "row 7, column B (profile) … sonoff")
	wantProblems(t, apply(g, read("device\ngood\na b")).Problems, "row 3, column A")
	wantProblems(t, apply(g, sheet.Sheet{Entries: []sheet.Entry{{Row: 2, Device: "a/#"}}}).Problems, "row 2: device")
	wantText(t, stored(g), "")
}

func TestOnlyADifferenceMarksARevision(t *testing.T) {
	g, _ := startGateway(t)
	own := read("device,days,on,off\na,mon,7:00,8:00\na,tue,7:00,8:00").Entries[0].Schedule
	submit(t, g, api.SetSchedule{Device: "a", Revision: new(int64(7)), Schedule: *own})
	for _, step := range []struct {
		rows     string
		modified bool
	}{{"a,,tue,7:00,8:00\na,,mon,7:00,8:00", false}, {"a,Hall,mon,7:00,8:00\na,,tue,7:00,8:00", false}, {"a,Hall,mon,7:00,8:00", true}} {
		wantProblems(t, apply(g, read("device,name,days,on,off\n"+step.rows)).Problems)
		if got := g.Statuses()[0].Modified; got != step.modified {
			t.Errorf("after %q, modified is %v", step.rows, got)
		}
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomText(r *rand.Rand, pieces ...string) (text string) {
	for range 1 + r.IntN(3) {
		text += pick(r, pieces...)
	}
	return strings.TrimSpace(text)
}

func randomID(r *rand.Rand) string {
	return randomText(r, "007", "0", "12345678901234567890", "-", ".", ":", "1", "e", "E", "true", "none", "total", "device", "楼", "_x0041_", "３")
}

func randomSchedule(r *rand.Rand) schedule.Schedule {
	s := schedule.Schedule{
		Enabled: pick(r, true, false), Ready: pick(r, true, false), Apply: pick(r, schedule.ApplyNow, schedule.ApplyNextEdge),
		Timezone: pick(r, "", "UTC", "Etc/GMT+8"), WorkdayAs: pick[schedule.As](r, "", "fri", "sun"),
	}
	if r.IntN(3) > 0 {
		s.Calendars = []schedule.CalendarName{}
		for _, i := range r.Perm(len(calendarNames))[:r.IntN(3)] {
			s.Calendars = append(s.Calendars, calendarNames[i])
		}
	}
	for range r.IntN(4) {
		w := schedule.Window{Days: schedule.Days(1 + r.IntN(127)), On: pick(r, 0, schedule.TimeOfDay(r.IntN(86400))), Off: pick(r, schedule.EndOfDay, schedule.TimeOfDay(r.IntN(86400)))}
		if w = w.WithDating(pick(r, schedule.Dated{}, schedule.Dated{From: 10_01, To: 2_29}, schedule.Dated{To: 2027_06_07, When: schedule.WhenDaysOff})); r.IntN(5) == 0 {
			w = w.WithDating(schedule.Dated{Dates: []schedule.Date{21000, 21000 + schedule.Date(r.IntN(2))}})
			w.Days = 0
		}
		if w.Validate() == nil {
			s.Windows = append(s.Windows, w)
		}
	}
	return s
}

func randomSite(r *rand.Rand) (changes []api.Change) {
	for n := range 300 {
		id, group := devices.ID(randomID(r)), devices.GroupName(randomID(r))
		profile, topic := devices.Native, ""
		if r.IntN(2) == 0 {
			profile, topic = "tasmota", pick(r, "0", "=", "'", "-", "a,")+fmt.Sprint(n)
		}
		changes = append(changes, api.SetDevice{
			Device: id, Details: devices.Patch{
				devices.KeyGroup: string(pick(r, "", group)), devices.KeyCircuit: pick(r, "", randomID(r)),
				devices.KeyProfile: string(profile), devices.KeyTopic: topic, devices.KeyWatts: fmt.Sprint(pick(r, 0, r.Int32N(devices.MaxWatts+1))),
				devices.KeyName: randomText(r, "=1+1", "+86", "-x", "@a", "'", "'quoted", `"`, `="a"`, ",", ";", " ", "007", "8.6E+14", "0.5", "#N/A", "<&>", "_x000D_", "_x005F_", "门卫", "\u200d", "\uFFFD", "😀"),
			},
		})
		switch r.IntN(4) {
		case 0:
			changes = append(changes, api.SetSchedule{Group: group, Schedule: randomSchedule(r)})
		case 1, 2:
			changes = append(changes, api.SetSchedule{Device: id, Schedule: randomSchedule(r)})
		}
	}
	return changes
}

func TestAnExportImportsBackUnchanged(t *testing.T) {
	for seed := range uint64(5) {
		g, _ := startGateway(t)
		submit(t, g, randomSite(rand.New(rand.NewPCG(seed, 0)))...)
		want := g.Records()
		for format, write := range writers {
			t.Run(fmt.Sprint(format, seed), func(t *testing.T) {
				var file bytes.Buffer
				check(write(&file, sheet.Export(want)))
				s := read(file.String())
				if result := apply(g, s); !result.OK || result.Unchanged != len(want.Devices)+len(want.Groups) {
					t.Errorf("on the same gateway: %+v", result)
				}
				empty, _ := startGateway(t)
				wantProblems(t, apply(empty, s).Problems)
				if diff := cmp.Diff(want, empty.Records(), cmpopts.IgnoreFields(api.Records{}, "Profiles"), cmpopts.IgnoreUnexported(api.Records{}), cmpopts.IgnoreFields(store.Device{}, "QuietUntil", "Changed", "KeepsCalendars")); diff != "" {
					t.Errorf("on an empty gateway: %s", diff)
				}
			})
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkImport times a file's bytes becoming new devices on disk, each with its own schedule.
func BenchmarkImport(b *testing.B) {
	for _, format := range []string{"csv", "xlsx"} {
		for _, rows := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", format, rows), func(b *testing.B) {
				text := bytes.NewBufferString("device,name,group,circuit,profile,topic,watts,days,on,off,timezone,calendars\n")
				for n := range rows {
					fmt.Fprintf(text, "unit-%d,饮水机 %[1]d,g%d,c%d,tasmota,plug-%[1]d,1500,mon-fri,7:%02[4]d,18:00,Asia/Shanghai,cn\n", n, n/100, n/10, n%60)
				}
				var file bytes.Buffer
				check(writers[format](&file, read(text.String())))
				var cpu time.Duration
				for b.Loop() {
					b.StopTimer()
					g, stop := startGateway(b)
					before := cpuTime()
					b.StartTimer()
					if result := apply(g, sheet.Read(file.Bytes(), sheet.Options{})); result.Created != rows {
						b.Fatal(result.Created, result.Problems)
					}
					b.StopTimer()
					cpu += cpuTime() - before
					stop()
					b.StartTimer()
				}
				b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
			})
		}
	}
}
