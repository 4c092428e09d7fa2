package explain

import (
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func TestEveryKindOfAlertHasWords(t *testing.T) {
	for _, kind := range api.AlertKinds {
		alert := api.Alert{Kind: kind, Subject: "local"}
		for _, prefix := range []words.Kind{"alert.", "remedy."} {
			if text := alert.Text(prefix, ""); !words.Has(text.Kind()) {
				t.Errorf("the catalogue lacks %s", text.Kind())
			}
		}
	}
}

func TestOnlyATerminalIsToldOfACommand(t *testing.T) {
	for _, reason := range []devices.Reason{devices.ReasonLock, devices.ReasonFault, devices.ReasonButton} {
		e := api.Explanation{Rules: []api.Opinion{{Reason: reason, State: devices.Off}}}
		if told, shown := Why(e, Terminal)[0].Text.String(), WhyIn(words.English, e).Lines[0][1]; !strings.Contains(told, "`tapwheel") || strings.Contains(shown, "tapwheel") {
			t.Errorf("%s: a terminal gets %q, and the page %q", reason, told, shown)
		}
	}
}

func TestHistoryKeepsStoredTextAndAPersonsOwn(t *testing.T) {
	got := HistoryIn(words.Chinese, []store.Entry{
		{Kind: api.EntrySchedule, Detail: words.Verbatim("mon-fri 07:00-18:00"), Source: "mqtt"},
		{Kind: api.EntryLock, Detail: words.Verbatim("off"), Source: "command line"},
		{Kind: api.EntryPress, State: devices.On},
	})
	for i, want := range []Entry{{Title: "设置时间表", About: "mon-fri 07:00-18:00 · MQTT"}, {Title: "锁定", About: "off · 命令行"}, {Title: "按键开机"}} {
		if got[i].Title != want.Title || got[i].About != want.About {
			t.Errorf("got %v, want %v", got[i], want)
		}
	}
}
