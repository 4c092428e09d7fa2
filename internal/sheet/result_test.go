package sheet_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/words"
)

func wantWarnings(t *testing.T, result sheet.Result, want ...string) {
	t.Helper()
	wantProblems(t, result.Problems)
	var got []sheet.Problem
	for _, warning := range result.Warnings {
		got = append(got, warning.Problem)
	}
	wantProblems(t, got, want...)
}

func dryRun(g sheet.Gateway, text string) sheet.Result {
	return sheet.Import(g, read(text), true, api.Admin(api.SourceConsole))
}

// overtaken lets another change in just before an import's own.
type overtaken struct {
	*gateway.Gateway
	other func()
}

func (o overtaken) Submit(r api.Request) <-chan api.Reply {
	o.other()
	return o.Gateway.Submit(r)
}

func TestAnImportUndoesNoChangeMadeWhileItWorks(t *testing.T) {
	const header = "device,name,group,days,on,off\n"
	for name, c := range map[string]struct{ ours, theirs, want string }{
		"changed": {"a,Ours,g,mon,7:00,8:00", "a,Theirs,g,,,", `row 3: "a" was changed by someone else`},
		"created": {"b,Ours,,,,", "b,Theirs,,,,", `row 3: "b" was changed`},
		"group":   {",,g,tue,7:00,8:00", ",,g,wed,7:00,8:00", `row 3: "g" was changed`},
		"deleted": {"a,Ours,g,,,", "", `row 3 … "a" was changed`},
	} {
		t.Run(name, func(t *testing.T) {
			g, _ := startGateway(t)
			wantProblems(t, apply(g, read(header+",,g,mon,7:00,8:00\na,,g,,,")).Problems)
			var theirs string
			other := func() {
				if c.theirs == "" {
					submit(t, g, api.DeleteDevice{Device: "a"})
				}
				wantProblems(t, apply(g, read(header+c.theirs)).Problems)
				theirs = stored(g)
			}
			wantProblems(t, sheet.Import(overtaken{g, other}, read(header+"new,New,,,,\n"+c.ours), false, api.Admin(api.SourceCommandLine)).Problems, c.want)
			wantText(t, stored(g), theirs)
		})
	}
}

func TestOnlyWhatWasShownIsApplied(t *testing.T) {
	g, _ := startGateway(t)
	const ours = "device,name\na,A\nb,B\nc,Ours"
	confirm := func(shown sheet.Result) sheet.Result {
		return sheet.ImportAsShown(g, read(ours), shown.Digest(), api.Admin(api.SourceConsole))
	}
	apply(g, read("device,name\na,A\nb,B\nc,C"))
	shown := dryRun(g, ours)
	for _, theirs := range []string{"device,name\na,Theirs\nb,Theirs", "device,watts\nc,900"} {
		apply(g, read(theirs))
		before := stored(g)
		if shown = confirm(shown); !shown.Outdated || !shown.DryRun || shown.Changed != 3 {
			t.Errorf("after %q: %+v", theirs, shown)
		}
		wantText(t, stored(g), before)
	}
	apply(g, read("device\nunlisted"))
	if result := confirm(shown); result.Outdated || result.DryRun || result.Changed != 3 || !strings.Contains(stored(g), "Ours") {
		t.Errorf("%+v", result)
	}
}

func TestAResultInChinese(t *testing.T) {
	g, _ := startGateway(t)
	result := dryRun(g, "device,name,days,on,off,enabled,calendars,位置\na,mon,\"mon-wed,sat\",7:00,8:00,no,none,x").In(words.Chinese)
	wantText(t, fmt.Sprint(result.Changes[0].Fields, result.Notes), "[{name  mon} {windows  周一至周三,周六 07:00-08:00} {calendars  无} {enabled 是 否}] [H (位置) 列不会导入]")
	wantProblems(t, dryRun(g, "device,分租\na,b").In(words.Chinese).Problems, "row 1 … 很像“分组”")
}

func TestAnExportWithChineseHeadersImportsBackUnchanged(t *testing.T) {
	g, _ := startGateway(t)
	wantProblems(t, apply(g, read("device,watts,days,on,off,enabled,workday_as,apply\na,3000,mon,7:00,8:00,no,fri,next_edge")).Problems)
	exported := sheet.Export(g.Records())
	english := csvOf(exported)
	exported.Language = words.Chinese
	header, _, _ := strings.Cut(csvOf(exported), "\n")
	wantText(t, header, "设备编号,名称,分组,回路,类型,主题,功率(W),星期,开机时间,关机时间,时区,日历,启用,调休按,生效方式")
	var file bytes.Buffer
	check(sheet.WriteXLSX(&file, exported))
	wantText(t, csvOf(read(file.String())), english)
}

func TestLikelySlipsAreTakenWithAWarningByRow(t *testing.T) {
	g, _ := startGateway(t)
	const slips = "device,group,watts,days,on,off\n,classrooms,,mon,7:00,17:00\na,classrooms,,mon,07:00,5:00\nb,classrooms,1.5,,,\nc,clasrooms,,,,\nd,classrooms,0.4,,,"
	want := []string{"row 3 … 07:00", "row 4 … 2 W", "row 5 … classrooms", "row 6 … 1 W"}
	wantWarnings(t, dryRun(g, slips), want...)
	wantWarnings(t, apply(g, read(slips)), want...)
}

func TestALockedDeviceKeepsItsTopic(t *testing.T) {
	g, _ := startGateway(t)
	apply(g, read("device,profile,topic\na,tasmota,one\nb,tasmota,two"))
	submit(t, g, api.SetLock{Device: "b", Locked: true})
	before := stored(g)
	wantProblems(t, apply(g, read("device,topic\na,two\nb,one")).Problems, "row 2, column B (topic) … two", "row 3 … locked")
	wantText(t, stored(g), before)
}

func TestAnImportListsMoreWarningsThanAReplyOverMQTT(t *testing.T) {
	g, _ := startGateway(t)
	text := "device,watts\n"
	for n := range 100 {
		text += fmt.Sprintf("wd-%d,3\n", n)
	}
	if got := len(apply(g, read(text)).Warnings); got != 100 {
		t.Errorf("%d warnings", got)
	}
}
