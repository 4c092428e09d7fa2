package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// sentObjects gives a value of the type behind each object that the gateway sends. The will's has no name.
var sentObjects = map[string]any{
	"reply": api.Reply{}, "error": api.Error{}, "stored_revision": api.StoredRevision{},
	"gateway_status": api.Status{}, "gateway_will": nil, "device_status": api.DeviceStatus{}, "edge": api.Edge{},
	"event": api.Event{}, "alert": api.Alert{}, "command": devices.Command{}, "warning": api.Warning{}, "replaced": api.Replaced{},
	"usage_row": api.UsageRow{},
}

// messageSchema is the published schema, and a copy that forbids the keys it does not name.
type messageSchema struct {
	t        *testing.T
	compiler *jsonschema.Compiler
	defs     map[string]any
}

func loadMessageSchema(t *testing.T) *messageSchema {
	text, err := os.ReadFile("../../docs/messages.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	published, closed := decode[map[string]any](t, string(text)), decode[map[string]any](t, string(text))
	s := &messageSchema{t: t, compiler: jsonschema.NewCompiler(), defs: closed["$defs"].(map[string]any)}
	for name := range sentObjects {
		s.defs[name].(map[string]any)["additionalProperties"] = false
	}
	s.compiler.AssertFormat()
	for name, document := range map[string]any{"published": published, "closed": closed} {
		if err := s.compiler.AddResource(name, document); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s *messageSchema) validate(document, message, text string) error {
	return s.compiler.MustCompile(document + "#/$defs/" + message).Validate(decode[any](s.t, text))
}

func (s *messageSchema) expect(message, text string) {
	s.t.Helper()
	if err := s.validate("closed", message, text); err != nil {
		s.t.Errorf("%s is no %s: %v", text, message, err)
	}
	if err := s.compiler.MustCompile("published").Validate(decode[any](s.t, text)); err != nil {
		s.t.Errorf("the schema's root refuses %s: %v", text, err)
	}
}

// parseAs reads a request as the way in that its entry describes would.
func parseAs(message, text string) *api.Error {
	verb, overHTTP := strings.CutPrefix(strings.TrimSuffix(message, "_request"), "http_")
	if protocol.IsRead(api.Verb(verb)) {
		return protocol.ParseQuery(api.Verb(verb), []byte(text)).Refusal
	}
	parse := protocol.ParseQueued
	if overHTTP {
		parse = protocol.Parse
	}
	_, err := parse(api.Verb(verb), []byte(text))
	return err
}

// notMessages matches "page: text" for the objects in the docs that the schema does not cover.
var notMessages = regexp.MustCompile(`^(custom\.md: |operating\.md: \{"days"|protocol\.md: \{"state": "on"\})`)

// exampleKinds tells an example's message from its last heading, its line and its text. The first match decides.
var exampleKinds = []struct{ message, pattern string }{
	{"sync_request", `^#+ sync\n.*\n\{\}$`},
	{"delete_request", `^#+ delete\n`},
	{"site_request", `^#+ site\n`},
	{"reply", `"ok":`},
	{"get_request", `^#+ Reads\n`},
	{"change", `"seq":`},
	{"event", `"event":`},
	{"device_status", `"wanted":`},
	{"gateway_will", `"id":.*"online": false`},
	{"gateway_status", `"id":`},
	{"command", `"reason":`},
	{"schedule_request", `"(windows|week)":`},
	{"calendar_request", `"days":`},
	{"http_lock_request", `/api/v1/lock`},
	{"lock_request", `"locked":`},
	{"http_override_request", `/api/v1/override`},
	{"override_request", `"state":`},
	{"device_request", `"device":`},
}

func kindOfExample(before, example string) string {
	heading := ""
	for line := range strings.Lines(before) {
		if strings.HasPrefix(line, "##") {
			heading = line
		}
	}
	context := heading + before[strings.LastIndex(before, "\n")+1:] + "\n" + example
	for _, kind := range exampleKinds {
		if regexp.MustCompile(kind.pattern).MatchString(context) {
			return kind.message
		}
	}
	return ""
}

func TestSchemaFitsTheExamplesInTheDocs(t *testing.T) {
	t.Parallel()
	s, seen := loadMessageSchema(t), map[string]int{}
	var pages []string
	for _, pattern := range []string{"README*.md", "docs/*.md", "docs/*/*.md"} {
		found, _ := filepath.Glob("../../" + pattern) // fails only on a bad pattern
		pages = append(pages, found...)
	}
	for _, path := range pages {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		page, end := string(content), 0
		for _, at := range regexp.MustCompile(`\{\s*["}]`).FindAllStringIndex(page, -1) {
			start := at[0]
			if start < end {
				continue
			}
			var example json.RawMessage
			err := json.NewDecoder(strings.NewReader(page[start:])).Decode(&example)
			end = start + len(example)
			if notMessages.MatchString(filepath.Base(path) + ": " + page[start:]) {
				continue
			}
			place := fmt.Sprintf("%s:%d", path, 1+strings.Count(page[:start], "\n"))
			message := kindOfExample(page[:start], string(example))
			if err != nil || message == "" {
				t.Errorf("%s: not a known message (%v); mend it, or add it to exampleKinds or notMessages", place, err)
				continue
			}
			seen[message]++
			if err := s.validate("closed", message, string(example)); err != nil {
				t.Errorf("%s: %v", place, err)
			}
			if strings.HasSuffix(message, "_request") {
				if err := parseAs(message, string(example)); err != nil {
					t.Errorf("%s: the parser refuses this %s: %v", place, message, err)
				}
			}
		}
	}
	t.Log(seen)
	for _, kind := range exampleKinds {
		if seen[kind.message] == 0 && !strings.HasPrefix(kind.message, "http_") {
			t.Errorf("found no example of %s", kind.message)
		}
	}
}

// This reaches the keys that only a fault brings out, such as held.
func TestSchemaNamesEveryKeyOfTheTypes(t *testing.T) {
	t.Parallel()
	s := loadMessageSchema(t)
	for name, value := range sentObjects {
		if value == nil {
			continue
		}
		var want []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "-" && field.IsExported() && !field.Anonymous {
				want = append(want, key)
			}
		}
		if name == "reply" {
			want = append(want, "page") // hidden from reflection by the struct of the same name
		}
		slices.Sort(want)
		if got := slices.Sorted(maps.Keys(s.defs[name].(map[string]any)["properties"].(map[string]any))); !slices.Equal(got, want) {
			t.Errorf("%s has the keys %v, and its type %v", name, got, want)
		}
	}
	for _, kind := range api.AlertKinds {
		if err := s.validate("closed", "alert_kind", fmt.Sprintf("%q", kind)); err != nil {
			t.Error(err)
		}
	}
}

func TestSchemaFitsWhatTheProgramSends(t *testing.T) {
	t.Parallel()
	s, b := loadMessageSchema(t), mosquittoBox(t)
	watcher := mqtttest.Connect(t, b.brokerURL)
	inboxes := map[string]*mqtttest.Inbox{}
	for message, topic := range map[string]string{"gateway_status": "status", "device_status": "devices/+/status", "event": "events", "command": "devices/+/command"} {
		inboxes[message] = watcher.Subscribe(prefix + "/" + topic)
	}
	sent := func(message, text string) {
		s.expect(message, text)
		grown := `{"later":1,` + text[1:]
		if s.validate("published", message, grown) != nil || s.validate("closed", message, grown) == nil {
			t.Errorf("%s: a new key must pass the published schema, and fail the closed one", message)
		}
	}
	// await checks every message on a topic, up to one that has the given words.
	await := func(message, words string) {
		inboxes[message].Until(func(m mqtttest.Received) bool {
			sent(message, m.Payload)
			return saying(words)(m)
		})
	}
	b.start()
	cloud := connectBackEnd(t, b.brokerURL)
	ask := func(verb, payload, words string) {
		payload = strings.ReplaceAll(payload, "SOON", time.Now().Add(time.Hour).Format(time.RFC3339))
		reply := cloud.exchange(verb, payload, "")
		if sent("reply", reply); !strings.Contains(reply, words) {
			t.Errorf("%s %.200s: got %s, want %s", verb, payload, reply, words)
		}
		if strings.Contains(reply, `"ok":true`) {
			s.expect(verb+"_request", payload)
		}
	}
	const ok, past = `"ok":true`, `"2020-01-01T00:00:00Z"`
	ask("sync", `{}`, `"revisions":[]`)
	ask("calendar", `{"name":"cn","revision":1,"days":[{"from":"2099-01-01","as":"off"}]}`, ok)
	ask("calendar", `{"items":[{"name":"spare","revision":1,"days":[]}]}`, ok)
	ask("device", `{"device":"大厅-1","revision":1,"name":"Lobby","group":"hall","circuit":"east","watts":1500}`, `"status":`)
	ask("device", `{"request_id":7,"items":[{"device":"a","group":"hall"},{"device":"b","group":""}]}`, `"created":2`)
	ask("device", `{"request_id":7,"items":[{"device":"a","group":"hall"},{"device":"b","group":""}]}`, `"duplicate":true`)
	ask("schedule", `{"device":"a","revision":2,"windows":[]}`, ok)
	ask("schedule", `{"eId":9999,"week":"0111110","opentime":"08:00","closetime":"20:30","apply":"next_edge"}`, `"next":{`)
	ask("schedule", `{"items":[{"group":"hall","revision":1,"calendars":["cn"],"windows":[]},{"Mac":1,"week":"0000000","opentime":"8:00","closetime":"8:00"}]}`, ok)
	ask("override", `{"device":"b","state":"on","until":"SOON"}`, `"until":`)
	await("command", `"until":`)
	ask("override", `{"device":"b","state":"on","until":"SOON","if_match":"`+string(b.statusOf("b").ETag)+`"}`, `"replaced":[{`)
	ask("device", `{"if_match":"`+string(b.statusOf("b").ETag)+`","items":[{"device":"b","watts":2}]}`, `"warnings":[{`)
	ask("device", `{"device":"new","if_absent":true}`, ok)
	ask("device", `{"device":"new","if_absent":true}`, `"code":"conflict"`)
	ask("lock", `{"device":"a","locked":true,"note":"descaling"}`, ok)
	ask("override", `{"items":[{"group":"hall","state":"on","until":"SOON"}]}`, `"skipped":1`)
	ask("override", `{"device":"a","state":"on","until":"SOON"}`, `"code":"locked"`)
	ask("override", `{"device":"b","state":"off","until":`+past+`}`, `"code":"expired"`)
	ask("lock", `{"device":"nobody","locked":true}`, `"code":"not_found"`)
	ask("lock", `{"items":[{"device":"a","locked":false,"expires":"SOON"},{"device":"b","locked":true}]}`, ok)
	await("command", `"reason":"lock"`)
	ask("schedule", `{"device":"a","revision":1,"windows":[]}`, `"code":"stale"`)
	ask("delete", `{"calendar":"cn"}`, `"code":"conflict"`)
	ask("delete", `{"device":"a","only":"schedule","revision":3}`, ok)
	ask("delete", `{"items":[{"calendar":"spare"},{"group":"hall"}]}`, ok)
	ask("calendar", `{"name":`, `"code":"invalid"`)
	ask("device", `{"request_id":"`+strings.Repeat("x", 129)+`"}`, `"code":"too_large"`)
	ask("sync", `{"items":[]}`, `"code":"invalid"`)
	ask("reboot", `{}`, `"code":"invalid"`)
	ask("sync", `{"request_id":"s"}`, `"deleted":true`)

	cloud.Publish(prefix+"/devices/b/online", "false")
	await("event", `"kind":"offline"`)
	await("gateway_status", `"kind":"offline"`)
	cloud.Publish(prefix+"/devices/b/online", "true")
	cloud.Publish(prefix+"/devices/b/state", "off")
	await("event", `"cleared"`)
	await("device_status", `"reported":"off"`)

	b.kill()
	sent("gateway_will", cloud.statuses.Until(saying(`"online":false`)).Payload)
	b.start()
	cloud.statuses.Until(saying(`"online":true`))
	b.stop()
	sent("gateway_will", cloud.statuses.Until(saying(`"online":false`)).Payload)
}

func TestSchemaAndParserRefuseWrongRequests(t *testing.T) {
	t.Parallel()
	s := loadMessageSchema(t)
	window := func(days, on string) string {
		return fmt.Sprintf(`{"device":"a","windows":[{"days":%s,"on":%q,"off":"18:00"}]}`, days, on)
	}
	for message, requests := range map[string][]string{
		"schedule_request": {
			`[]`, `{"device":"a"}`, `{"windows":[]}`, `{"device":"a","group":"g","windows":[]}`, `{"device":"a/b","windows":[]}`,
			`{"device":"a","windows":[],"colour":1}`, `{"device":"a","windows":[],"revision":-1}`, `{"device":"a","windows":[],"week":"0111110"}`,
			window(`"daily"`, "25:00"), window(`"daily"`, "24:00"), window(`[1,2]`, "07:00"), window(`"someday"`, "07:00"), window(`[]`, "07:00"),
			`{"Mac":1,"week":"111110","opentime":"08:00","closetime":"20:30"}`,
			`{"items":[{"request_id":"x","device":"a","windows":[]}]}`, `{"items":[],"device":"a"}`,
		},
		"calendar_request":      {`{"days":[]}`, `{"name":"c","days":[{"from":"2026-02-30","as":"off"}]}`, `{"name":"c","days":[{"from":"2026-02-01","as":"party"}]}`},
		"device_request":        {`{"name":"x"}`, `{"device":"a","if_match":""}`, `{"device":"a","if_match":"x","if_absent":true}`, `{"device":"a","watts":100001}`, `{"device":"a","name":"x\ny"}`, `{"items":[{"device":""}]}`},
		"override_request":      {`{"device":"a","state":"on"}`, `{"device":"a","state":"on","for":"2h"}`, `{"device":"a","state":"on","until":"18:00"}`},
		"http_override_request": {`{"device":"a","state":"maybe"}`, `{"device":"a","state":"on","for":"2h","until":"2026-09-01T20:00:00Z"}`},
		"lock_request":          {`{"device":"a"}`, `{"device":"a","locked":"yes"}`, `{"device":"a","locked":false}`},
		"http_lock_request":     {`{"group":"g","locked":false}`},
		"delete_request":        {`{}`, `{"device":"a","calendar":"c"}`, `{"calendar":"c","only":"schedule"}`},
		"site_request":          {`{}`, `{"calendars":"cn"}`},
		"get_request":           {`{"device":"a","group":"g"}`, `{"items":[]}`},
		"why_request":           {`{}`},
		"history_request":       {`{"limit":10001}`, `{"from":"today"}`},
		"usage_request":         {`{"from":"2026-09-01"}`},
		"sync_request":          {`{"items":[]}`, `{"request_id":true}`},
	} {
		for _, request := range requests {
			if s.validate("published", message, request) == nil {
				t.Errorf("the schema takes %s as a %s", request, message)
			}
			if parseAs(message, request) == nil {
				t.Errorf("the parser takes %s as a %s", request, message)
			}
		}
	}
}
