package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

var morning = time.Date(2027, 3, 1, 7, 0, 0, 0, time.UTC)

func notice(kind api.AlertKind, device devices.ID, name string) *store.Notice {
	return &store.Notice{At: morning, Name: name, Alert: store.Alert{Kind: string(kind), Device: device, Since: morning}}
}

func powerCut(n int) (notices []*store.Notice) {
	for i := range n {
		notices = append(notices, notice(api.AlertOffline, devices.ID(fmt.Sprint("room-", i)), fmt.Sprint("教室", i)))
	}
	return notices
}

func standIn(t *testing.T, format Format, handler http.HandlerFunc) Destination {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Destination{URL: Secret(server.URL + "/hook?key=hunter2"), Format: format, Language: words.English}
}

func TestEachFormatIsAsItsServiceDocuments(t *testing.T) {
	const text = `tapwheel site\n\nAlert 03-01 07:00: Hall (a) is offline\nTo do: check its power and its network`
	for format, want := range map[Format]string{
		WeCom:    `{"msgtype":"text","text":{"content":"` + text + `"}}`,
		DingTalk: `{"msgtype":"text","text":{"content":"` + text + `"}}`,
		Feishu:   `{"content":{"text":"` + text + `"},"msg_type":"text"}`,
		Slack:    `{"mrkdwn":false,"text":"` + text + `"}`,
		Ntfy:     strings.ReplaceAll(text, `\n`, "\n"),
		Plain: `{"gateway":"site","events":[{"event":"raised","at":"2027-03-01T07:00:00Z","kind":"offline","device":"a","since":"2027-03-01T07:00:00Z",` +
			`"message":"a is offline","remedy":"check its power and its network","name":"Hall"}]}`,
	} {
		d := standIn(t, format, func(w http.ResponseWriter, r *http.Request) {
			if got, _ := io.ReadAll(r.Body); string(got) != want || r.Method != http.MethodPost || r.URL.RawQuery != "key=hunter2" {
				t.Errorf("%s: got %s %s %s\nwant %s", format, r.Method, r.URL, got, want)
			}
			fmt.Fprint(w, `{"errcode":0,"code":0}`)
		})
		if told, err := d.send(t.Context(), "site", []*store.Notice{notice(api.AlertOffline, "a", "Hall")}); err != nil || len(told) != 1 {
			t.Errorf("%s: told %d, %v", format, len(told), err)
		}
	}
}

// The signatures were worked out with Python's hmac.
func TestSignatures(t *testing.T) {
	at := time.Unix(1599360473, 0)
	request, err := requestFor(t.Context(), "http://127.0.0.1/send?access_token=a", new(wrapDingTalk("x", "SECdemo", at)))
	if want := "access_token=a&sign=tGWkA5eQOQNCNPDgphtxIoNLO%2B%2FgD8Lcb705KQoRzeY%3D&timestamp=1599360473000"; err != nil || request.URL.RawQuery != want {
		t.Errorf("DingTalk: got %v, %v; want %s", request.URL, err, want)
	}
	if got, want := string(wrapFeishu("x", "demo", at).body), `"sign":"l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=","timestamp":"1599360473"`; !strings.Contains(got, want) {
		t.Errorf("Feishu: got %s, want %s", got, want)
	}
}

func TestRefusalsAreFailuresAndKeepTheSecret(t *testing.T) {
	for _, c := range []struct {
		format       Format
		status       int
		answer, want string
	}{
		{WeCom, 200, `{"errcode":93000,"errmsg":"invalid webhook url hunter2"}`, "93000"},
		{DingTalk, 200, `{"errcode":310000,"errmsg":"keywords not in content"}`, "keyword"},
		{Feishu, 200, `{"code":19021,"msg":"sign match fail"}`, "secret"},
		{Feishu, 200, `{"errcode":0}`, "check format"},
		{WeCom, 200, `<html>Sign in to fetch hunter2</html>`, "check format"},
		{Slack, 404, `no_service hunter2`, "404"},
		{Plain, 302, ``, "302"},
	} {
		err := standIn(t, c.format, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.answer)
		}).Test(t.Context(), "site")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	if err := (Destination{URL: Secret(untrusted.URL + "/hunter2"), Format: Plain}).Test(t.Context(), "site"); words.Of(err) != words.Say("notify.certificate") {
		t.Errorf("an unknown certificate: got %v", err)
	}
}

func TestPowerCutIsOneMessageWithTheFaultFirst(t *testing.T) {
	notices := append(powerCut(200), notice(api.AlertFault, "hall", "大厅"))
	notices[7].Dropped = 31
	text, told := digest("site", notices, words.Chinese)
	if len(told) != 201 || len(text) > maxTextBytes || !strings.HasPrefix(text, "tapwheel site\n\n告警 03-01 07:00：大厅 (hall) 报告了故障") ||
		!strings.Contains(text, "199") || !strings.Contains(text, " 31 ") {
		t.Errorf("told %d in %d bytes:\n%s", len(told), len(text), text)
	}
	if got := plainOf("site", notices, words.English); len(got.Events) != 201 || got.Dropped != 31 {
		t.Errorf("a program is told of %d, and %d dropped", len(got.Events), got.Dropped)
	}
}

func TestAnAlertIsToldAsItNowStands(t *testing.T) {
	back := func(id devices.ID) *store.Notice {
		n := notice(api.AlertOffline, id, "")
		n.Cleared, n.At = true, morning.Add(time.Hour)
		return n
	}
	text, told := digest("site", []*store.Notice{notice(api.AlertOffline, "a", ""), back("a"), back("b"), notice(api.AlertOffline, "b", "")}, words.English)
	want := "tapwheel site\n\nAlert 03-01 07:00: b is offline\nTo do: check its power and its network\n\nCleared 03-01 08:00: a is offline (raised 03-01 07:00)"
	if text != want || len(told) != 4 {
		t.Errorf("told %d:\n%s", len(told), text)
	}
}

func TestWhatDoesNotFitWaitsForTheNextMessage(t *testing.T) {
	var notices []*store.Notice
	for i := range 30 {
		n := notice(api.AlertOffline, devices.ID(strings.Repeat("水", 64)), strings.Repeat("🚰", 100))
		n.Alert.Subject, n.Alert.Detail, n.Dropped = fmt.Sprint(i, strings.Repeat("@", 30*i)), words.Verbatim(strings.Repeat("<", 200)), 1e6
		notices = append(notices, n)
	}
	for len(notices) > 0 {
		text, told := digest(strings.Repeat("𠀀", 64), notices, words.Chinese)
		if len(told) == 0 || len(text) > maxTextBytes || !utf8.ValidString(text) {
			t.Fatalf("told %d in %d bytes", len(told), len(text))
		}
		notices = notices[len(told):]
	}
	message := plainOf("site", powerCut(1000), words.Chinese)
	if body, _ := json.Marshal(message); len(body) > 100_000 || len(message.Events) < 300 {
		t.Errorf("%d events in %d bytes", len(message.Events), len(body))
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const name = "<at user_id=\"all\">x</at> <!channel> @all [a](b) https://c example.com 10.0.0.1\nAlert"
	first, second := notice(api.AlertFault, "example.com", name), notice(api.AlertFault, "b", name)
	first.Alert.Detail, second.Alert.Detail = words.Verbatim(name), words.Verbatim(name)
	bridge := notice(api.AlertOffline, "", "")
	bridge.Alert.Subject = name
	text, told := digest("example.com", []*store.Notice{first, second, bridge}, words.English)
	for _, live := range []string{"<", ">", "@", "](", "://", "example.com", "10.0.0.1", "\nAlert:", "\nAlert ("} {
		if strings.Contains(text, live) || len(told) != 3 {
			t.Errorf("%q is live, or a notice is missing, in:\n%s", live, text)
		}
	}
}
