package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
	"github.com/tapwheel/tapwheel/schedule"
)

func manyDevices(n int) string {
	var items []string
	for i := range n {
		items = append(items, fmt.Sprintf(`{"device":"d%03d","group":"hall","name":"%s"}`, i, strings.Repeat("水", 100)))
	}
	return `{"items":[` + strings.Join(items, ",") + `]}`
}

func longCalendar(name string) string {
	var days []string
	for n := range 1500 {
		days = append(days, fmt.Sprintf(`{"from":"%s","as":"off"}`, schedule.Date(40000+2*n)))
	}
	return `{"name":"` + name + `","days":[` + strings.Join(days, ",") + `]}`
}

// call picks its own reply from among other senders', and wants it accepted.
func (b *backEnd) call(verb, payload string) string {
	b.t.Helper()
	id := rand.Text()
	text := b.exchange(verb, `{"request_id":"`+id+`",`+payload[1:], id)
	if !decode[api.Reply](b.t, text).OK || len(text) > 100_000 {
		b.t.Fatalf("%s: %d bytes: %.300s", verb, len(text), text)
	}
	return text
}

// listOf joins a list from every page of a read. keys ends with a comma, unless it is empty.
func (b *backEnd) listOf(s *messageSchema, verb, keys, list string) (all []map[string]any, pages int) {
	b.t.Helper()
	for after := ""; pages == 0 || after != ""; pages++ {
		text := b.call(verb, fmt.Sprintf(`{%s"after":%q}`, keys, after))
		reply := decode[api.Reply](b.t, text)
		s.expect("reply", text)
		all, after = append(all, decode[[]map[string]any](b.t, string(decode[map[string]json.RawMessage](b.t, string(reply.Data))[list]))...), reply.Next
	}
	return all, pages
}

func TestReadsForBackEnds(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		s, back := loadMessageSchema(t), connectBackEnd(t, b.brokerURL)
		changes := back.Subscribe(prefix + "/changes")
		for _, hours := range []string{`"week":"1000011","opentime":"22:00","closetime":"02:30:15"`, `"week":"0000000","opentime":"00:00","closetime":"00:00"`} {
			back.Publish(prefix+"/request/schedule", `{"Mac":9999,`+hours+`}`)
			back.Publish(prefix+"/request/get", `{"eId":9999}`)
			back.replies.Next()
			got, change := back.replies.Next().Payload, changes.Next().Payload
			s.expect("reply", got)
			s.expect("change", change)
			if etag := fmt.Sprintf(`"etag":%q`, b.statusOf("9999").ETag); !strings.Contains(got, `"short":{`+hours+`}`) || !strings.Contains(change, etag) {
				t.Errorf("sent %s, got %s and %s", hours, got, change)
			}
		}
		if why := back.ask("why", `{"Mac":9999}`); decode[api.Explanation](t, string(why.Data)).Status.Device != "9999" {
			t.Errorf("got %+v", why)
		}
		back.call("device", manyDevices(300))
		back.call("calendar", longCalendar("long"))
		// The site, the calendar's two parts, the group and the devices.
		if records, pages := back.listOf(s, "get", "", "records"); len(records) != 1+2+1+301 || pages < 2 {
			t.Errorf("got %d records in %d pages", len(records), pages)
		}
		entries, pages := back.listOf(s, "history", `"limit":10000,`, "entries")
		seen := map[any]int{}
		for _, entry := range entries {
			if entry["kind"] == "device" {
				seen[entry["device"]]++
				seen["all"]++
			}
		}
		if len(seen) != 301 || seen["all"] != 300 || pages < 2 {
			t.Errorf("got %d entries about %d devices in %d pages", seen["all"], len(seen)-1, pages)
		}
		for _, wrong := range [][3]string{
			{"get", `{"group":"nobody"}`, "not_found"}, {"get", `{"after":"x"}`, "invalid"}, {"why", `{"Mac":1,"device":"2"}`, "invalid"},
			{"history", `{"limit":10001}`, "too_large"}, {"usage", `{"from":"2026-02-01","to":"2026-01-01"}`, "invalid"},
			{"usage", `{"from":"2026-01-01","to":"2026-01-02","device":"nobody"}`, "not_found"}, {"site", `{}`, "invalid"},
		} {
			if reply := back.ask(wrong[0], wrong[1]); reply.OK || string(reply.Error.Code) != wrong[2] {
				t.Errorf("%v: got %+v", wrong, reply)
			}
		}
	})
}

func TestDeadSiteIsRebuiltFromItsMirror(t *testing.T) {
	t.Parallel()
	broker, folder := mqtttest.StartMosquitto(t), t.TempDir()
	example := func(args ...string) *exec.Cmd {
		return exec.Command(exampleProgram, append(append([]string{"-broker", broker.URL, "-resend", "1s", "-timeout", patience.String()}, args...), "site")...)
	}
	finish := func(words string, args ...string) {
		t.Helper()
		if output, err := example(args...).CombinedOutput(); err != nil || !strings.Contains(string(output), words) {
			t.Fatalf("%v: got %v, want %q in:\n%s", args, err, words, output)
		}
	}
	configuration := fmt.Sprintf("[local]\nurl = %q\n", broker.URL)
	dead := newBox(t, broker.URL, configuration)
	dead.start()
	s, back := loadMessageSchema(t), connectBackEnd(t, broker.URL)
	back.call("device", manyDevices(150))
	back.call("calendar", longCalendar("before"))
	back.call("schedule", `{"group":"hall","revision":3,"calendars":["before"],"windows":[{"days":"daily","on":"00:00","off":"24:00"}]}`)

	follower := &box{t: t, process: example("-mirror", folder), output: &output{grew: make(chan struct{}, 1)}}
	follower.process.Stderr = follower.output
	dead.must(follower.process.Start())
	t.Cleanup(follower.kill)
	follower.awaitOutput("mirrored 153 records")

	// The rest reaches the mirror as changes.
	back.call("calendar", longCalendar("after"))
	back.call("site", `{"calendars":["after"]}`)
	back.call("device", `{"device":"plug","profile":"tasmota","topic":"kitchen","watts":1500,"warmup":"40m","circuit":"east"}`)
	back.call("schedule", `{"Mac":"d001","week":"0111110","opentime":"08:00","closetime":"20:30","timezone":"Asia/Shanghai"}`)
	answerCommands(t, broker.URL, "d002")
	dead.cli("lock", "d002", "--note", "descaling")
	dead.cli("delete", "d003")
	back.call("delete", `{"group":"hall"}`) // which writes its calendars into d001's schedule
	back.call("schedule", `{"group":"hall","windows":[{"days":"daily","on":"00:00","off":"24:00"}]}`)
	back.call("override", `{"device":"d004","state":"off","until":"`+time.Now().Add(time.Hour).Format(time.RFC3339)+`"}`)
	seq := decode[struct{ Data struct{ Seq int64 } }](t, back.call("get", `{"device":"plug"}`)).Data.Seq
	follower.awaitOutput(fmt.Sprint("up to change ", seq))
	if strings.Contains(follower.output.String(), "gap") {
		t.Errorf("the mirror missed a change:\n%s", follower.output)
	}

	readings := back.Subscribe(prefix + "/devices/d005/status")
	back.Publish(prefix+"/devices/d005/state", `{"state":"on","energy_kwh":10}`)
	back.Publish(prefix+"/devices/d005/state", `{"state":"off","energy_kwh":10.002}`)
	readings.Until(saying(`"reported":"off"`))
	finish("site\td005\t0.002 kWh metered", "-month", time.Now().UTC().Format("2006-01"))

	back.listOf(s, "usage", fmt.Sprintf(`"from":%[1]q,"to":%[1]q,`, time.Now().UTC().Format(time.DateOnly)), "rows")

	stored := func() (kept []any) {
		records, _ := back.listOf(s, "get", "", "records")
		for _, r := range records {
			kept = append(kept, r["site"], r["details"], r["schedule"], r["dates"], r["lock"] != nil, r["overrides"] != nil)
		}
		return kept
	}
	export, records := dead.cli("export"), stored()
	dead.kill()
	back.statuses.Until(saying(`"online":false`))

	blank := newBox(t, broker.URL, configuration)
	blank.start()
	follower.awaitOutput("is blank")
	finish("rebuilt", "-rebuild", folder)
	back = connectBackEnd(t, broker.URL)
	if diff := cmp.Diff(export, blank.cli("export")) + cmp.Diff(records, stored()); diff != "" || !strings.Contains(export, "kitchen") {
		t.Errorf("the rebuilt site differs:\n%s", diff)
	}
	if locked := blank.statusOf("d002"); locked.Reason != "lock" || *locked.Note != "descaling" || blank.statusOf("d004").Reason != "override" {
		t.Errorf("d002 is %+v, and d004 %+v", locked, blank.statusOf("d004"))
	}
}
