package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// signIn waits for the first screen.
func (b browser) signIn(address, token string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address + "/signin#token=" + token))
	b.sees(".toolbar, .empty")
}

// visit opens a screen, by its address after "#/".
func (b browser) visit(screen string) {
	b.t.Helper()
	b.until(`(window.left = document.querySelector("main").firstChild, location.hash = %q)`, "#/"+screen)
	b.until(`!left?.isConnected`)
}

// submit presses the button of the open dialog, or else of the screen's form, once it is free.
func (b browser) submit() {
	b.t.Helper()
	b.until(`!document.querySelector("[aria-busy]")`)
	b.press("dialog [type=submit], body:not(:has(dialog)) .savebar [type=submit]")
}

// says waits until a command prints the words, with its spaces taken out.
func (b *box) says(words string, args ...string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		got := strings.Join(strings.Fields(b.cli(args...)), "")
		if strings.Contains(got, words) {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("tapwheel %s lacks %s: %s", strings.Join(args, " "), words, got)
		}
	}
}

func TestConsoleSaysOffOnlyWhenTheDeviceDoes(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN")
	broker, address := mqtttest.StartMosquitto(t), mqtttest.FreeAddr(t)
	b := newBox(t, broker.URL, fmt.Sprintf("[local]\nurl = %q\n[http]\nlisten = %q\n", broker.URL, address))
	b.start()
	cloud, lobby := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "lobby")
	cloud.apply("schedule", alwaysOn("lobby"))
	lobby.await(devices.On)
	page.signIn("http://"+address, strings.TrimSpace(b.cli("token")))

	page.visit("device?device=lobby")
	page.sees(".hero", "已确认")
	page.press("[name=lock]")
	page.submit()
	page.sees("#state", "仍在开机", "已锁定", "视为带电")
	page.until(`!document.querySelector("#toast").innerText`)
	page.visit("")
	page.sees(".row", "仍在开机")
	page.sees(".tile[name=off]", "0")
	page.sees(".tile[name=attention]", "1")
	lobby.await(devices.Off)
	page.sees(".row", "关机", "已确认")
	page.sees(".tile[name=off]", "1")

	cloud.apply("device", `{"device":"gym","profile":"shelly1","topic":"shellies/gym"}`)
	cloud.PublishRetained("shellies/gym/overtemperature", "1")
	page.visit("device?device=gym")
	page.sees(".hero", "故障")
	page.press("[name=lock]")
	page.keys("dialog [name=note]", "等待维修\r")
	page.sees("#state", "已锁定", "等待维修", "上报故障")

	broker.Stop()
	page.visit("?q=lobby")
	page.sees(".row", "未确认关机", "连接中断")
	page.until(`!document.querySelector(".row").innerText.includes("已确认")`)
}

func TestConsoleSavesAScheduleOnlyOverWhatItShowed(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN", "status of 4")
	b, address, token := startConsole(t)
	cloud := connectBackEnd(t, b.brokerURL)
	const hours = `{"device":"a","windows":[{"days":"mon","on":"%s","off":"18:00"}]}`
	cloud.apply("schedule", fmt.Sprintf(hours, "07:00"))
	page.signIn(address, token)

	page.visit("schedule?device=a")
	page.keys(".toggles [value=tue]", " ")
	cloud.apply("schedule", fmt.Sprintf(hours, "09:15"))
	page.submit()
	page.sees(".savebar .error", "已被更改", "周一 09:15–18:00")
	b.says("09:15", "get", "a")
	page.submit()
	page.sees("#toast", "已保存")
	b.says(`"days":"mon-tue","on":"07:00"`, "get", "a", "--json")

	// What the editor neither shows nor changes is no conflict.
	page.sees("#state")
	page.visit("schedule?device=a")
	page.keys(".toggles [value=wed]", " ")
	b.cli("off", "a", "--for", "1h")
	page.submit()
	page.sees("#state")
	b.says(`"days":"mon-wed"`, "get", "a", "--json")

	page.visit("schedule?device=a")
	page.sees("#preview")
	b.cli("delete", "a")
	page.submit()
	page.sees(".savebar .error", "已被删除")
	b.refuses("no device", "status", "a")

	page.visit("schedule?group=new")
	page.sees("h1", "new")
	cloud.apply("schedule", `{"group":"new","windows":[{"days":"sun","on":"10:00","off":"11:00"}]}`)
	page.submit()
	page.sees(".savebar .error", "已被更改", "周日 10:00–11:00")
}

func TestConsoleActsOnlyOnWhatItShowed(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "en-GB", "status of 4")
	b, address, token := startConsole(t)
	cloud := connectBackEnd(t, b.brokerURL)
	cloud.apply("device", `{"device":"a","group":"g"}`)
	page.signIn(address, token)
	page.visit("device?device=a")

	// Each dialog is opened, and then someone else acts.
	refused := func(button string, meanwhile func(), words ...string) {
		t.Helper()
		page.press(button)
		page.sees("dialog")
		meanwhile()
		page.submit()
		page.sees("dialog .error", append(words, "has changed")...)
		page.press("dialog [name=cancel]")
		page.until(`!document.querySelector("dialog")`)
	}
	offFor := func(length string) func() { return func() { b.cli("off", "a", "--for", length) } }
	refused("[name=on]", offFor("3d"), "has it off from")
	page.sees(".hero", "By hand")
	refused("[name=off]", offFor("4d"))
	refused("[name=auto]", offFor("5d"))
	refused("[name=delete]", offFor("6d"))
	b.says(`"wanted":"off","reason":"override"`, "status", "a", "--json")
	refused("[name=details]", func() { cloud.apply("device", `{"device":"a","name":"Hall"}`) }, "Name: Hall")

	// A lock is not held up by what has nothing to do with it.
	page.press("[name=lock]")
	offFor("7d")()
	page.keys("dialog [name=note]", "mine\r")
	page.sees("#state", "Locked", "mine")
	refused("[name=unlock]", func() { cloud.apply("lock", `{"device":"a","locked":true,"note":"hands inside"}`) }, "hands inside")
	b.says(`"reason":"lock"`, "status", "a", "--json")

	page.visit("groups")
	refused("[name=on]", func() { cloud.apply("device", `{"device":"b","group":"g"}`) }, "Members: 2 devices")
	b.says(`"reason":"none"`, "status", "b", "--json")
}

func TestConsoleDoesNotCallAnUnansweredChangeFailed(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN", "status of 504")
	b, address, token := startConsole(t)
	connectBackEnd(t, b.brokerURL).apply("device", `{"device":"a"}`)

	// Each change waits on its way until the test says whether its answer gets back.
	answered := make(chan bool)
	target, _ := url.Parse(address)
	forward := httputil.NewSingleHostReverseProxy(target)
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") && !<-answered {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	defer slow.Close()
	defer close(answered)
	pass := func(answer bool) {
		select {
		case answered <- answer:
		case <-time.After(patience):
			t.Fatal("the page sent nothing")
		}
	}
	page.signIn(slow.URL, token)
	page.visit("device?device=a")

	page.press("[name=off]")
	page.submit()
	page.sees("dialog", "仍可能生效")
	page.press("dialog [name=cancel]")
	page.sees("#waiting", "仍可能生效")
	pass(true)
	page.sees(".hero", "手动控制")
	page.until(`!document.querySelector("#waiting").innerText`)

	page.press("[name=lock]")
	page.keys("dialog [name=note]", "漏水\r")
	pass(false)
	page.sees("dialog .error", "可能已经生效")
	page.submit()
	pass(true)
	page.sees("dialog .error", "上一次操作已经生效", "漏水")
}

func TestConsoleShowsBookingsWarningsAndWhatAnOverrideLeftOrEnded(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN")
	b, address, token := startConsole(t)
	connectBackEnd(t, b.brokerURL).apply("device", `{"items":[{"device":"a","group":"g"},{"device":"b","group":"g"}]}`)
	b.cli("off", "a", "--for", "3d")
	b.cli("off", "a", "--in", "10d", "--for", "1d")
	b.cli("on", "a", "--in", "20d", "--for", "1h")
	page.signIn(address, token)

	page.visit("groups")
	page.press("[name=on]")
	page.submit()
	page.sees("#toast", "1 台设备保持关机")
	page.press("#toast [name=dismiss]")
	page.until(`!document.querySelector("#toast").innerText`)

	page.visit("device?device=a")
	page.until(`document.querySelector("#state").innerText.split("已预约").length === 3`)
	page.press("[name=auto]")
	page.until(`document.querySelectorAll("dialog li").length === 3`)
	page.sees("dialog", "将结束")
	page.submit()
	page.sees("#toast", "已结束 1 台设备的手动关机", "已结束 1 台设备的手动开机")

	page.press("[name=details]")
	page.keys("dialog [name=watts]", "2\r")
	page.sees("#toast", "已保存", "2 W", "功率")

	page.visit("schedule?group=nobody")
	page.sees(".cautions", "“nobody”")
	page.until(`!document.querySelector("#toast").innerText`)
}
