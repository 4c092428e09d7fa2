package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestConsoleShowsWhichCalendarWinsAndWhoKeepsIt(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN")
	b, address, token := startConsole(t)
	cloud := connectBackEnd(t, b.brokerURL)
	cloud.apply("calendar", `{"items":[
		{"name":"cn","days":[{"from":"2099-02-14","as":"workday"}]},
		{"name":"school","days":[{"from":"2099-01-26","to":"2099-03-01","as":"off","label":"寒假"}]}]}`)
	cloud.apply("device", `{"items":[{"device":"own","group":"g"},{"device":"member","group":"g"}]}`)
	cloud.apply("schedule", alwaysOn("own"))
	page.signIn(address, token)
	const order = `[...document.querySelectorAll(".ranking .grow")].map((e) => e.innerText).join() === %q`

	page.visit("schedule?group=g")
	page.keys("[name=inherit]", " ")
	page.keys("[value=cn]", " ")
	page.keys("[value=school]", " ")
	page.until(order, "school,cn")
	page.submit()
	page.sees(".cards")
	b.says(`"calendars":["school","cn"]`, "get", "--group", "g", "--json")

	page.visit("schedule?group=g")
	page.press(".ranking [name=raise]")
	page.until(order, "cn,school")
	page.sees(".cautions", "2099年2月14日", "寒假", "请把 school 排在前面")
	page.submit()
	page.sees(".cards")
	b.says(`"calendars":["cn","school"]`, "get", "--group", "g", "--json")

	page.visit("device?device=own")
	page.press("[name=details]")
	page.keys("dialog [name=group]", kb.End+kb.Backspace)
	page.sees("dialog .notice", "保留本机时间表和现有日历（cn、school）")
	page.visit("schedule?group=g")
	page.press("[name=drop]")
	page.sees("dialog", "1 台设备跟随", "1 台设备有单独的时间表，将照常开关机", "保留这些日历：cn、school")
	page.submit()
	page.sees("#toast", "“own”", "日历")
	b.says(`"calendars":["cn","school"]`, "get", "own", "--json")
}
