package gateway_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/store"
)

// TestSchoolYear plays one long transcript, in which commands are counted and not listed.
func TestSchoolYear(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.commands = map[string]int{}
	play(s, string(must(os.ReadFile("testdata/school.year"))))
}

// schoolSheet has 190 classrooms, 9 dispensers in the hall and the guardhouse.
func schoolSheet() string {
	text := "饮水机清单\n\n设备编号,名称,分组,功率,星期,开机时间,关机时间,calendars\n" +
		",,classrooms,,周一至周五,7：00,17:00,\"school,cn\"\n" +
		",,hall,,mon-fri,08:00,18:00,cn\n" +
		"guard,门卫室,gate,1000,daily,06:00,22:00,none\n"
	for i := range 199 {
		if i < 9 {
			text += fmt.Sprintf("hall-%d,礼堂,hall,3000,,,,\n", i+1)
		} else {
			text += fmt.Sprintf("room-%d,教室,classrooms,2000,,,,\n", i-8)
		}
	}
	return text
}

// importer lets a sheet be imported into a site.
type importer struct{ *site }

func (i importer) Records() api.Records             { return i.gateway.Records() }
func (i importer) Review(c []api.Change) api.Review { return i.gateway.Review(c) }
func (i importer) Submit(r api.Request) <-chan api.Reply {
	answer := make(chan api.Reply, 1)
	i.core.Submit(r, func(reply api.Reply) { answer <- reply })
	i.settle()
	return answer
}

func init() {
	steps["import-school"] = func(s *site, _ []string) {
		r := sheet.Import(importer{s}, sheet.Read([]byte(schoolSheet()), sheet.Options{}), false, api.Admin(api.SourceCommandLine))
		s.note("%d created, %d changed, %d unchanged, problems %v", r.Created, r.Changed, r.Unchanged, r.Problems)
	}
	// commands: those since the last such step, by time, kind of device and state
	steps["commands"] = func(s *site, _ []string) {
		for _, key := range slices.Sorted(maps.Keys(s.commands)) {
			s.note("%s ×%d", key, s.commands[key])
		}
		clear(s.commands)
	}
	steps["skip-commands"] = func(s *site, _ []string) { clear(s.commands) }
	// why DEVICE: the rules that apply, and the calendar entry
	steps["why"] = func(s *site, a []string) {
		device, _ := s.core.Device(devices.ID(a[0]))
		e := device.Why
		var parts []string
		for _, rule := range e.Rules {
			parts = append(parts, strings.TrimSpace(fmt.Sprint(rule.Reason, " ", rule.State, " ", rule.Note)))
		}
		if entry := e.Schedule.Entry; entry != nil {
			parts = append(parts, fmt.Sprint(e.Schedule.Calendar, " ", entry.As, " ", entry.Label))
		}
		s.note("%s", strings.Join(parts, ", "))
	}
	// group-report FROM TO
	steps["group-report"] = func(s *site, a []string) {
		for _, g := range s.report(a[0], a[1]).Groups {
			s.note("%s ×%d %s", g.Group, g.Devices, useText(g.Use))
		}
	}
	steps["backup"] = func(s *site, _ []string) {
		s.flush()
		s.backup = filepath.Join(s.t.TempDir(), "site.db")
		image := new(bytes.Buffer)
		must(0, s.db.Backup(func(int64) io.Writer { return image }))
		must(0, store.SaveBackup(s.backup, image))
	}
	// new-box and restore, while the gateway is down
	steps["new-box"] = func(s *site, _ []string) { s.dir, s.machine.BootID = s.t.TempDir(), "new box" }
	steps["restore"] = func(s *site, _ []string) {
		s.note("%d devices", must(store.Restore(s.dir, s.backup, s.now.Wall)).Devices)
	}
}
