package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func startConsole(t *testing.T) (b *box, url, token string) {
	address := mqtttest.FreeAddr(t)
	b = webBox(t, address, "")
	b.start()
	return b, "http://" + address, strings.TrimSpace(b.cli("token"))
}

func TestConsoleEditsAScheduleLocksAndUploadsASheet(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "en-GB", "status of 401", "status of 400")
	b, url, token := startConsole(t)
	cloud, lobby := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "lobby")
	const name = `<script>console.error("ran")</script>`
	cloud.apply("device", fmt.Sprintf(`{"device":"lobby","name":%q}`, name))
	cloud.apply("calendar", `{"name":"school","days":[{"from":"2099-01-01","as":"off"}]}`)
	cloud.apply("schedule", `{"device":"lobby","revision":7,"timezone":"Asia/Shanghai","calendars":["school"],"workday_as":"fri","windows":[]}`)
	lobby.await(devices.Off)

	page.do(chromedp.Navigate(url))
	page.keys("#token", "wrong\r")
	page.sees("#problem", "not this gateway's token")
	page.keys("#token", token+"\r")
	page.sees(".row", name, "Off", "Confirmed")
	page.press(".row")
	page.sees("h1", name)

	page.press("#edit-schedule")
	page.press("form [name=add]")
	page.keys("[name=on]", "0600P")
	page.sees(`[data-field="windows[0].off"] .error`, "must differ")
	page.keys(".toggles [value=sat]", " ")
	page.keys(".toggles [value=sun]", " ")
	page.keys("[name=on]", "1200A")
	page.keys("[name=off]", "1200A")
	page.until(`document.querySelector("#preview").innerText.split("00:00–24:00").length === 8`)
	page.press("details summary")
	page.keys("[name=timezone]", kb.End+"x")
	page.sees(`[data-field="timezone"] .error`, "Asia/Shanghaix")
	page.keys("[name=timezone]", kb.Backspace)
	page.press("[type=submit]")

	page.sees(".hero", "Not confirmed on", "Reports off")
	lobby.await(devices.On)
	page.sees(".hero", "On", "Confirmed")
	stored := strings.Join(strings.Fields(b.cli("get", "lobby")), "")
	for _, kept := range []string{`"revision":7`, `"Asia/Shanghai"`, `["school"]`, `"workday_as":"fri"`, `"days":"daily","on":"00:00","off":"24:00"`} {
		if !strings.Contains(stored, kept) {
			t.Errorf("%s lacks %s", stored, kept)
		}
	}

	page.press("[name=off]")
	page.press("dialog [type=submit]")
	lobby.await(devices.Off)
	page.sees(".hero", "Off", "By hand", "Confirmed")
	page.press("[name=auto]")
	page.press("dialog [type=submit]")
	lobby.await(devices.On)

	page.press("[name=lock]")
	page.keys("dialog [name=note]", "<b>leak</b>\r")
	lobby.await(devices.Off)
	page.sees("#state", "Locked", "Confirmed", "<b>leak</b>")
	page.sees("#history", "Locked", "console")

	page.press(`nav [href="#/sheet"]`)
	page.upload(b.write("bad.csv", "device,days,on,off\ngym,mon-fri,25:00,18:00\n"))
	page.sees("#result", "Row 2, column C")
	page.upload(b.write("good.csv", "device,name,group,days,on,off\ngym,<script>,sports,mon-fri,7:00,18:00\n"))
	page.sees("#result", "Dry run", "<script>", "mon-fri 07:00-18:00")
	b.refuses("no device", "status", "gym")
	page.press("[type=submit]")
	page.sees("#result", "Applied")
	page.press(`nav [href="#/"]`)
	page.sees(".group", "sports", "<script>")

	// A live update keeps what is being typed, and the row that it changes.
	page.keys("[name=q]", "lob")
	page.until(`document.querySelectorAll(".row").length === 1 && (window.row = document.querySelector(".row"))`)
	b.cli("unlock", "lobby")
	lobby.await(devices.On)
	page.sees(".row", "On", "Confirmed")
	page.until(`row.isConnected && document.activeElement.value === "lob"`)
}

func TestConsoleInChineseSetsUpASiteAndSaysWhenItIsLost(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN", "net::ERR_")
	b, url, token := startConsole(t)
	page.do(chromedp.Navigate(url + "/signin#token=" + token))
	page.sees(".empty", "还没有设备")
	page.until("!location.href.includes(%q)", token)

	page.press("[name=first]")
	page.keys("dialog [name=group]", "宿舍\r")
	page.sees(`[data-field="device"] .error`, "此项必填")
	page.keys("dialog [name=device]", "..\r")
	page.sees("#state", "尚未设置时间表")
	page.press(`nav [href="#/"]`)
	page.press(".toolbar [name=add]")
	page.keys("dialog [name=device]", "..\r")
	page.sees(`[data-field="device"] .error`, "已存在")
	page.press("dialog [name=cancel]")

	page.press(`nav [href="#/calendars"]`)
	page.press(".heading [name=add]")
	page.keys("dialog [name=name]", "school\r")
	page.sees("h1", "school")
	page.press("[name=add]")
	page.keys("dialog [name=label]", "校庆\r")
	page.sees(".item", "校庆", "放假")
	page.press("[name=import]")
	page.upload(b.write("old.json", `{"days":[{"from":"2020-01-01","to":"2020-01-03","as":"off"}]}`))
	page.sees("#summary", "3 个工作日")
	page.press("dialog [type=submit]")
	page.sees(".notice", "放假 3 天")

	page.press(`nav [href="#/groups"]`)
	page.press(".cards .button")
	page.keys("[name=inherit]", " ")
	page.keys("[value=school]", " ")
	page.sees("#preview .tag", "校庆")
	page.press("[type=submit]")
	page.sees(".cards", "周一至周五", "07:00–18:00")

	connectBackEnd(t, b.brokerURL).Publish(prefix+"/devices/../online", "false")
	page.press(`nav [href="#/"]`)
	page.sees(".alerts", ".. 已离线")
	b.kill()
	page.sees("#unreachable", "无法连接网关")
}
