package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

func (b *box) explained(id string) (why api.Explanation) {
	b.t.Helper()
	if err := json.Unmarshal([]byte(b.cli("why", id, "--json")), &why); err != nil {
		b.t.Fatal(err)
	}
	return why
}

// chooses picks one of a dialog's radio buttons.
func (b browser) chooses(value string) {
	b.t.Helper()
	b.keys(fmt.Sprintf("dialog [value=%q]", value), " ")
}

// downloads follows a link as the browser would, and waits for a file with all of the words.
func (b browser) downloads(selector string, words ...string) {
	b.t.Helper()
	b.until(`(window.file = "", fetch(document.querySelector(%q).href).then(async (r) => window.file = r.headers.get("Content-Disposition") + await r.text()))`, selector)
	for _, word := range append(words, "attachment") {
		b.until(`file.includes(%q)`, word)
	}
}

func TestConsoleSwitchesAGroupOffUntilMonday(t *testing.T) {
	t.Parallel()
	b, address, token := startConsole(t)
	page := openBrowser(t, "zh-CN", "status of 400")
	cloud, lobby := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "lobby")
	cloud.apply("device", `{"items":[{"device":"lobby","name":"大厅","group":"hall"},{"device":"gym","group":"hall"}]}`)
	cloud.apply("schedule", `{"group":"hall","timezone":"Pacific/Auckland","windows":[{"days":"daily","on":"00:00","off":"24:00"}]}`)
	lobby.await(devices.On)
	page.signIn(address, token)

	page.visit("schedule?group=hall")
	page.press("[name=drop]")
	page.sees("dialog .effects", "立即关机", "大厅", "gym")
	page.look("delete")
	page.press("dialog [name=cancel]")

	page.visit("groups")
	page.press("[name=off]")
	page.chooses("monday")
	page.sees("dialog .period:not(.outdated)", "关机，直到", "周一 00:00")
	page.look("monday")
	page.submit()
	lobby.await(devices.Off)
	page.sees(".standing", "关机，直到", "周一 00:00", "2 台")
	why := b.explained("gym")
	end := why.Rules[0].Until
	if end.Format("Mon 15:04") != "Mon 00:00" || end.Sub(why.At) > 7*24*time.Hour+time.Hour || !strings.HasPrefix(end.Format("-07"), "+1") {
		t.Errorf("at %v it is off until %v", why.At, end)
	}

	day := why.At.AddDate(0, 0, 10).Format(time.DateOnly)
	page.press("[name=on]")
	page.chooses("later")
	page.chooses("other")
	page.fill("dialog [name=from]", day)
	page.sees("dialog .error", "结束时间应晚于开始时间")
	page.fill("dialog [name=until]", day)
	page.fill("dialog [name=until_time]", "09:30")
	page.sees("dialog .period:not(.outdated)", "预约开机", "07:00", "09:30")
	page.look("booking")
	page.submit()
	page.sees(".standing", "预约开机", "09:30")
	page.look("groups")
	if booked := b.explained("gym").Bookings; len(booked) != 1 || booked[0].Since.Format(time.DateTime) != day+" 07:00:00" {
		t.Errorf("the bookings are %v", booked)
	}

	page.press("[name=auto]")
	page.sees("dialog", "周一 00:00", "预约开机")
	page.submit()
	lobby.await(devices.On)
	page.until(`!document.querySelector(".standing")`)
}

func TestConsoleShowsADevicesOwnAlertsAndAllItsHistory(t *testing.T) {
	t.Parallel()
	b, address, token := startConsole(t)
	page := openBrowser(t, "zh-CN")
	cloud := connectBackEnd(t, b.brokerURL)
	var items []string
	for n := 10; n < 40; n++ {
		items = append(items, fmt.Sprintf(`{"device":"p%d","profile":"shelly1","topic":"shellies/p%[1]d"}`, n))
	}
	cloud.apply("device", `{"items":[`+strings.Join(items, ",")+`]}`)
	for n := 10; n < 40; n++ {
		cloud.PublishRetained(fmt.Sprintf("shellies/p%d/overtemperature", n), "1")
	}
	page.signIn(address, token)
	page.sees(".badge", "30")

	page.until(`(document.querySelector(".row:last-child").scrollIntoView(), scrollY) > 1000`)
	page.until(`(window.place = scrollY, document.querySelector(".row:last-child").click(), true)`)
	page.sees(".alerts", "p39", "只有解除锁定后")
	page.look("alert")
	page.until(`(history.back(), true)`)
	page.sees(".row")
	page.until(`scrollY === place`)
	page.until(`(document.querySelector(".row:last-child").click(), true)`)
	page.sees("#state")
	page.press(".heading a")
	page.sees(".row")
	page.until(`scrollY === place`)

	cloud.PublishRetained("shellies/p39/overtemperature", "0")
	b.cli("unlock", "p39")
	items = nil
	for n := range 50 {
		items = append(items, fmt.Sprintf(`{"device":"p39","name":"n%d"}`, n))
	}
	cloud.apply("device", `{"items":[`+strings.Join(items, ",")+`]}`)
	page.visit("device?device=p39")
	page.sees("#history", "n49")
	page.press("#history summary")
	page.until(`!document.querySelector("#history").innerText.includes("overtemperature")`)
	page.press("#history [name=more]")
	page.sees("#history li", "故障", "overtemperature")
	page.until(`!document.querySelector("#history [name=more]")`)
}

func TestConsoleReportsAMonth(t *testing.T) {
	t.Parallel()
	b, address, token := startConsole(t)
	page := openBrowser(t, "zh-CN")
	cloud, lobby := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "lobby")
	cloud.apply("device", `{"items":[{"device":"lobby","name":"大厅","group":"公共区","watts":2000},{"device":"gym"}]}`)
	cloud.apply("schedule", alwaysOn("lobby"))
	lobby.await(devices.On)
	page.signIn(address, token)
	page.visit("reports")
	page.sees(".usage-line", "公共区", "1 台")
	page.sees(".usage-line", "未分组")
	page.look("reports")
	page.downloads("#download", "usage-", "开机小时", "公共区,lobby,大厅,")
	page.downloads("#backup-file", "SQLite format 3", "lobby")
	page.press(".usage-line[href*=group]")
	page.sees(".usage-line", "大厅", "lobby")
	page.until(`document.querySelectorAll(".usage-line").length === 1`)
	page.visit("reports?month=2020-01")
	page.press("[name=earlier]")
	page.sees("#month h2", "2019年12月")
	page.downloads("#download", "usage-2019-12.csv")
}
