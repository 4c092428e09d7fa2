package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const schoolYear = `BEGIN:VCALENDAR
BEGIN:VEVENT
SUMMARY:第一学期
DTSTART;VALUE=DATE:20990105
DTEND;VALUE=DATE:20990214
END:VEVENT
BEGIN:VEVENT
SUMMARY:<b>寒假</b>
DTSTART;VALUE=DATE:20990214
DTEND;VALUE=DATE:20990223
END:VEVENT
BEGIN:VEVENT
SUMMARY:校庆
DTSTART;VALUE=DATE:20990325
END:VEVENT
BEGIN:VEVENT
SUMMARY:开放日
DTSTART;VALUE=DATE:20990328
END:VEVENT
BEGIN:VEVENT
SUMMARY:补课
DTSTART;VALUE=DATE:20990404
END:VEVENT
END:VCALENDAR
`

func openCalendar(t *testing.T, language string) (*box, browser) {
	page := openBrowser(t, language, "status of 400", "status of 409")
	b, url, token := startConsole(t)
	b.cli("calendar", "import", "school", b.write("school.json", `{"days":[{"from":"2099-05-01","as":"off","label":"May Day"}]}`))
	page.do(chromedp.Navigate(url))
	page.keys("#token", token+"\r")
	page.press(`nav [href="#/calendars"]`)
	page.press(`.item[href*=school]`)
	page.sees("h1", "school")
	return b, page
}

// calendarHas checks the stored calendar for texts, or with "!" for their absence.
func calendarHas(t *testing.T, b *box, texts ...string) {
	t.Helper()
	stored := b.cli("calendar", "show", "school")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(stored, text) == absent {
			t.Errorf("has %q: %v, in\n%s", text, absent, stored)
		}
	}
}

func TestCalendarPageImportsOnlyWhatWasShownAndChosen(t *testing.T) {
	t.Parallel()
	b, page := openCalendar(t, "zh-CN")
	b.cli("calendar", "import", "cn", b.write("cn.json", `{"days":[{"from":"2099-02-21","as":"workday"}]}`))
	b.cli("set", b.write("class.json", `{"group":"classrooms","calendars":["cn","school"],"windows":[]}`))

	page.press("[name=import]")
	page.upload(b.write("cut.ics", "BEGIN:VCALENDAR\n"))
	page.sees(`[data-field=file] .error`, "重新下载")
	page.upload(b.write("year.ics", schoolYear))
	page.sees(".titles", "关闭 30 个工作日", "看起来是学期", "<b>寒假</b>", "看不出是放假还是上班", "周末开启 1 天")
	page.sees("#summary", "关闭 6 个工作日", "2099-02-21", "排在前面")
	page.press("dialog [type=submit]")
	page.sees("dialog .error", "请先核对")
	page.keys("[name=chosen]", " ")
	page.keys("[value=校庆]", " ")
	page.sees("#summary", "关闭 5 个工作日")

	b.cli("calendar", "import", "school", b.write("more.json", `{"days":[{"from":"2099-06-01","as":"off"}]}`))
	page.press("dialog [type=submit]")
	page.sees("dialog .error", "刚被他人修改")
	calendarHas(t, b, "!寒假")
	page.press("dialog [type=submit]")
	page.sees("#clashes", "2099-02-21")
	calendarHas(t, b, "寒假", "workday", "May Day", "2099-06-01", "!学期", "!校庆")

	page.sees("#users a", "classrooms")
	page.press(".heading [name=delete]")
	page.sees("#toast", "正在使用中")
}

func TestCalendarPageLosesNoDates(t *testing.T) {
	t.Parallel()
	b, page := openCalendar(t, "en-US")
	page.press("[name=add]")
	page.keys("dialog [name=label]", "Winter")
	page.keys("dialog [name=from]", "01102099")
	page.keys("dialog [name=to]", "0120")
	page.press("dialog [type=submit]")
	page.sees(`[data-field=to] .error`, "Finish this date")
	calendarHas(t, b, "!Winter")

	// Another save lands after the page has read the calendar, and before its own.
	page.until(`(document.querySelector("[name=to]").value = "2099-01-20")`)
	page.until(`(window.plainFetch = fetch, window.fetch = async (url, options) => {
		if (options.method === "POST") await new Promise((resume) => (window.resume = resume));
		return plainFetch(url, options);
	})`)
	page.press("dialog [type=submit]")
	page.until("window.resume")
	b.cli("calendar", "import", "school", b.write("more.json", `{"days":[{"from":"2099-06-01","as":"off"}]}`))
	page.until("(window.fetch = plainFetch, resume(), true)")
	page.sees(".item", "Winter", "11 days")
	calendarHas(t, b, "Winter", "2099-06-01", "May Day")

	page.press(".heading [name=delete]")
	b.cli("calendar", "import", "school", b.write("more.json", `{"days":[{"from":"2099-07-01","as":"off"}]}`))
	page.press("dialog [type=submit]")
	page.sees("dialog .error", "Someone has changed")
	calendarHas(t, b, "2099-07-01")
}
