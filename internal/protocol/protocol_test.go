package protocol

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tapwheel/tapwheel/gateway/api"
)

const (
	window = `{"days":"mon-fri","on":"07:00","off":"18:00"}`
	lobby  = `{"device":"lobby","windows":[` + window + `]}`
)

func short(id, more string) string {
	return `{` + id + `,"week":"0111110","opentime":"08:00","closetime":"20:30"` + more + `}`
}

func withWindow(w string) string { return `{"device":"a","windows":[` + w + `]}` }

func repeat(entry string, n int) string { return strings.Repeat(entry+",", n-1) + entry }

func mustParse(t *testing.T, verb api.Verb, payload string) api.Request {
	t.Helper()
	request, err := Parse(verb, []byte(payload))
	if err != nil {
		t.Fatalf("%.200s: %v", payload, err)
	}
	return request
}

// printed is what get prints for the one schedule in payload.
func printed(t *testing.T, payload string) string {
	t.Helper()
	out, err := json.Marshal(mustParse(t, api.VerbSchedule, payload).Changes[0].(api.SetSchedule).Payload())
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestSchedulesReadAndPrintBack(t *testing.T) {
	const (
		defaults = `"enabled":true,"apply":"now",`
		plain    = `{"device":"lobby",` + defaults + `"windows":[` + window + `]}`
		alarm    = `"windows":[{"days":"mon-fri","on":"08:00","off":"20:30"}]}`
	)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lobby)
	for _, c := range []struct{ name, payload, want string }{
		{"long form", lobby, plain},
		{"byte-order mark", "\uFEFF " + lobby + "\r\n", plain},
		{"UTF-16", utf16, plain},
		{"any case", `{"DEVICE":"lobby","Windows":[{"Days":"0111110","ON":"7：00","oFF":"6:00 PM"}],"Apply":"NOW"}`, plain},
		{"list of days", `{"device":"lobby","windows":[{"days":["mon","周二至周四","Friday"],"on":"7:00","off":"18:00"}]}`, plain},
		{"null is absent", `{"device":"lobby","revision":null,"timezone":null,"enabled":null,"windows":[` + window + `]}`, plain},
		{"every key", `{"device":"大厅","revision":9007199254740993,"timezone":"Asia/Shanghai","enabled":false,"apply":"next_edge","windows":[]}`,
			`{"device":"大厅","revision":9007199254740993,"timezone":"Asia/Shanghai","enabled":false,"apply":"next_edge","windows":[]}`},
		{"short form", short(`"Mac":9999`, ""), `{"device":"9999",` + defaults + alarm},
		{"long number", short(`"mac": 86012345678901234567891 `, ""), `{"device":"86012345678901234567891",` + defaults + alarm},
		{"eId", short(`"eId":"AA:BB"`, `,"revision":0`), `{"device":"AA:BB","revision":0,` + defaults + alarm},
		{"Mac and eId agree", short(`"Mac":7,"eId":"7"`, ""), `{"device":"7",` + defaults + alarm},
		{"alarm off", `{"Mac":1,"week":"0000000","opentime":"0:00","closetime":"0:00"}`, `{"device":"1","enabled":false,"apply":"now","windows":[]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, payload := range []string{c.payload, c.want} {
				if got := printed(t, payload); got != c.want {
					t.Errorf("%s\n got %s\nwant %s", payload, got, c.want)
				}
			}
		})
	}
}

func TestDeleteItems(t *testing.T) {
	got := mustParse(t, api.VerbDelete, `{"items":[{"device":9},{"device":"b","only":"schedule","revision":4}],"request_id":"r"}`)
	want := api.Request{ID: "r", Verb: api.VerbDelete, Listed: true, Digest: got.Digest, Changes: []api.Change{
		api.DeleteDevice{Device: "9"},
		api.DeleteDevice{Device: "b", OnlySchedule: true, Revision: new(int64(4))},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestInvalidRequestsNameFieldAndCause(t *testing.T) {
	for _, c := range []struct {
		verb                 api.Verb
		payload, field, says string
	}{
		{"reboot", `{}`, "", "use one of"},
		{"schedule", " \n", "", "empty"},
		{"schedule", "{\n \"device\": \"a\",\n}", "", "line 3, column 1"},
		{"schedule", `{“device”:"a"}`, "", `unexpected "“"`},
		{"schedule", lobby + lobby, "", "one object"},
		{"schedule", "{\"device\":\"\xb4\xf3\"}", "", "UTF-8"},
		{"schedule", `[` + lobby + `]`, "", `{"items"`},
		{"schedule", `null`, "", "must be an object"},
		{"schedule", `{}`, "device", "missing"},
		{"schedule", `{"device":"a"}`, "windows", "missing"},
		{"schedule", `{"device":"a","windos":[]}`, "windos", "unknown key"},
		{"schedule", `{"device":"a","\u001b[2J":1}`, `\x1b[2J`, "unknown key"},
		{"schedule", `{"device":"a","DEVICE":"b","windows":[]}`, "device", "repeated"},
		{"schedule", `{"request_id":"a","request_id":"b"}`, "request_id", "repeated"},
		{"schedule", `{"device":"a/#","windows":[]}`, "device", "only letters"},
		{"schedule", `{"device":"a","windows":{}}`, "windows", "must be a list"},
		{"schedule", withWindow(`null`), "windows[0]", "must be an object"},
		{"schedule", withWindow(`{"days":[1,2],"on":"7:00","off":"8:00"}`), "windows[0].days[0]", "ambiguous"},
		{"schedule", withWindow(`{"days":[],"on":"7:00","off":"8:00"}`), "windows[0].days", "at least one day"},
		{"schedule", withWindow(`{"days":"mon","on":7.3,"off":"8:00"}`), "windows[0].on", `"07:30"`},
		{"schedule", withWindow(`{"days":"mon","on":"8:00","off":"8:00"}`), "windows[0].off", "whole day"},
		{"schedule", `{"items":[` + repeat(lobby, 2) + `,` + withWindow(`{"days":"mon","on":"25:00","off":"8:00"}`) + `]}`, "items[2].windows[0].on", "25:00"},
		{"schedule", `{"items":[],"device":"a"}`, "device", "unknown key"},
		{"schedule", `{"items":null}`, "items", "missing"},
		{"schedule", short(`"Mac":8.6E+14`, ""), "Mac", "rounded"},
		{"schedule", short(`"Mac":1,"eId":2`, ""), "eId", "only one"},
		{"schedule", short(`"Mac":1`, `,"revision":1.5`), "revision", "whole number"},
		{"schedule", short(`"Mac":1`, `,"revision":-1`), "revision", "whole number"},
		{"schedule", short(`"Mac":1`, `,"enabled":"false"`), "enabled", "true or false"},
		{"schedule", short(`"Mac":1`, `,"timezone":"Beijing"`), "timezone", "Asia/Shanghai"},
		{"schedule", short(`"Mac":1`, `,"apply":"later"`), "apply", "next_edge"},
		{"schedule", `{"Mac":1,"week":111110,"opentime":"8:00","closetime":"9:00"}`, "week", "leading zeros"},
		{"schedule", `{"Mac":1,"week":"1111111","opentime":"24:00","closetime":"9:00"}`, "opentime", "cannot start"},
		{"delete", `{"device":"a","only":""}`, "only", `"schedule"`},
	} {
		request, err := Parse(c.verb, []byte(c.payload))
		if err == nil || err.Code != api.CodeInvalid || err.Field != c.field || !strings.Contains(err.Message, c.says) {
			t.Errorf("%s: got %#v, want field %q saying %q", c.payload, err, c.field, c.says)
		}
		if request.Verb != c.verb || request.Changes != nil {
			t.Errorf("%s: got %+v, want the verb and no changes", c.payload, request)
		}
	}
}

func TestLimitsAreExact(t *testing.T) {
	for _, c := range []struct {
		field string
		limit int
		build func(n int) string
	}{
		{"", 1 << 20, func(n int) string { return lobby + strings.Repeat(" ", n-len(lobby)) }},
		{"items", 10_000, func(n int) string { return `{"items":[` + repeat(`{"device":1,"windows":[]}`, n) + `]}` }},
		{"windows", 64, func(n int) string { return withWindow(repeat(window, n)) }},
		{"request_id", 128, func(n int) string { return short(`"Mac":1`, `,"request_id":"`+strings.Repeat("x", n)+`"`) }},
	} {
		mustParse(t, api.VerbSchedule, c.build(c.limit))
		_, err := Parse(api.VerbSchedule, []byte(c.build(c.limit+1)))
		if err == nil || err.Code != api.CodeTooLarge || err.Field != c.field {
			t.Errorf("%q past %d: got %#v", c.field, c.limit, err)
		}
	}
}

func TestRefusalsKeepTheRequestID(t *testing.T) {
	for verb, payloads := range map[api.Verb][]string{
		"reboot": {`{"request_id":"7"}`},
		"schedule": {
			`{"oops":1,"Request_ID":7}`,
			`{"request_id":"7","device":`,
			`{"pad":"` + strings.Repeat("x", MaxBytes) + `","request_id":"7"}`,
		},
	} {
		for _, payload := range payloads {
			if request, err := Parse(verb, []byte(payload)); err == nil || request.ID != "7" {
				t.Errorf("%.40s: id %q, error %v", payload, request.ID, err)
			}
		}
	}
}

func FuzzRefusalsAreSmall(f *testing.F) {
	long := strings.Repeat("长<", 20_000)
	for _, format := range []string{
		`{"%s":1}`, `{"device":"%s"}`, `{"request_id":"%s"}`, `"%s"`, short(`"Mac":1`, `,"apply":"%s"`),
		short(`"Mac":1`, `,"revision":"%s"`), short(`"Mac":1`, `,"timezone":"%s"`), withWindow(`{"days":"%s"}`),
	} {
		f.Add("schedule", fmt.Sprintf(format, long))
	}
	f.Add(long, lobby)
	f.Fuzz(func(t *testing.T, verb, payload string) {
		request, refusal := Parse(api.Verb(verb), []byte(payload))
		if refusal == nil {
			return
		}
		if reply, err := json.Marshal(request.Refuse(refusal)); err != nil || len(reply) > 8<<10 {
			t.Errorf("a reply of %d bytes, error %v", len(reply), err)
		}
	})
}
