package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

var signInLink = regexp.MustCompile(`http://\S+/signin#code=(\w+)`)

// lacks waits until nothing matches a selector.
func (b browser) lacks(selector string) {
	b.t.Helper()
	b.until("!document.querySelector(%q)", selector)
}

// gets waits until a POST by the page's own sign-in has a status.
func (b browser) gets(status int, path, body string) {
	b.t.Helper()
	b.until(`(window.got = 0, fetch(%q, {method: "POST", body: %q}).then((r) => window.got = r.status))`, path, body)
	b.until("window.got === %d", status)
}

func TestConsoleKeepsAnOperatorSignedInAndOutOfTheHours(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "en-GB", "status of 401", "status of 403", "net::ERR_")
	address := mqtttest.FreeAddr(t)
	b := webBox(t, address, "")
	printed := b.cli("user", "add", "Ann Lee", "--role", "operator", "--group", "east") // before the first start
	link := signInLink.FindStringSubmatch(printed)
	if link == nil || !strings.Contains(printed, "█") {
		t.Fatalf("no link and QR code in %s", printed)
	}
	b.start()
	b.cli("device", "lobby", "--group", "east")
	b.cli("device", "gym", "--group", "west")

	page.do(chromedp.Navigate(link[0]))
	page.sees("form", "signs in one browser")
	b.says(`"sign_ins":0,"tokens":0,"link_until"`, "user", "list", "--json") // opening it has not used it up
	page.press("[type=submit]")
	page.sees(".row", "lobby")
	page.lacks("[name=add], #people")
	page.visit("device?device=gym")
	page.sees("h1", "gym")
	page.lacks(".switches")
	page.visit("groups")
	page.until(`document.querySelectorAll(".switches").length === 1 && !document.querySelector("[href*=schedule], [name=add]")`)
	page.visit("reports")
	page.sees("h1")
	page.lacks("#backup")
	page.visit("schedule?device=lobby")
	page.sees(".empty", "Only an admin", "Ann Lee")
	page.gets(403, "/api/v1/schedule", `{"device":"lobby","windows":[]}`)
	page.visit("device?device=lobby")
	page.sees(".switches")
	page.lacks("#edit-schedule, [name=details], [name=delete]")

	b.kill()
	page.until(`document.body.classList.contains("stale")`)
	b.start()
	page.until(`!document.body.classList.contains("stale")`)
	page.press("[name=off]")
	page.submit()
	page.sees("#state", "(by Ann Lee)")
	page.sees("#history", "Ann Lee")
	page.lacks("dialog")
	page.press("[name=lock]")
	page.keys("[name=note]", "descaling\r")
	page.sees("#state", "by Ann Lee: descaling")
	b.says(`"source":"console","by":"AnnLee"`, "history", "--json")

	page.do(chromedp.Navigate(link[0])) // a used link still leads its owner in
	page.press("[type=submit]")
	page.sees(".row", "lobby")

	backup := filepath.Join(t.TempDir(), "site.db")
	b.cli("backup", backup)
	b.cli("user", "remove", "Ann Lee")
	page.sees("#token")
	b.stop()
	if strings.Contains(b.output.String(), link[1]) {
		t.Error("the link's code is in the log")
	}
	b.cli("restore", backup)
	b.start()
	b.says("byAnnLee:descaling", "why", "lobby")
	page.gets(401, "/api/v1/sync", "{}")
	page.do(chromedp.Navigate(link[0]))
	page.sees("form", "signs in one browser")
	page.press("[type=submit]")
	page.sees("#problem", "has been used")
}

func TestConsoleAddsAndRemovesPeople(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN")
	b, address, token := startConsole(t)
	b.cli("device", "一号", "--group", "宿舍")
	if bearer := b.cli("user", "add", "大屏", "--role", "viewer", "--token"); len(strings.Fields(bearer)) != 1 {
		t.Errorf("--token printed %q", bearer)
	}
	b.refuses("another role", "user", "add", "大屏", "--role", "admin")
	page.signIn(address, token)
	page.press("#people")
	page.sees(".person", "大屏", "查看者", "1 个令牌")
	page.press("[name=add]")
	page.keys("[name=name]", "王师傅")
	page.keys("[name=group]", " ")
	page.inChinese("dialog", "不能修改时间表")
	page.submit()
	page.inChinese("#invitation", "王师傅")
	page.until(`document.querySelector(".qr path").getBBox().width > 20 && document.querySelector("[name=link]").value.startsWith(%q)`, address+"/signin#code=")
	page.press("#invitation [name=close]")
	b.says(`{"name":"王师傅","role":"operator","groups":["宿舍"],"sign_ins":0`, "user", "list", "--json")
	page.lacks("dialog")
	page.press(".person [name=remove]")
	page.submit()
	page.until(`document.querySelectorAll(".person").length === 1`)
	b.refuses("nobody is called", "user", "remove", "大屏")
	page.do(chromedp.Navigate("about:blank")) // or it would miss the gateway as that stops
}
