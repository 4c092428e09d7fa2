package e2e

import (
	"strings"
	"testing"
	"time"
)

// fill sets a control as its picker would: the order in which a date is typed depends on the machine.
func (b browser) fill(selector, value string) {
	b.t.Helper()
	b.until(`((e) => e && (e.value = %q, e.dispatchEvent(new Event("input", {bubbles: true}))))(document.querySelector(%q))`, value, selector)
}

func TestConsoleEditsDatedHours(t *testing.T) {
	t.Parallel()
	b, address, token := startConsole(t)
	page := openBrowser(t, "zh-CN", "status of 400")
	cloud := connectBackEnd(t, b.brokerURL)
	cloud.apply("schedule", `{"device":"a","windows":[{"days":"daily","on":"07:00","off":"18:00","from":"10-01","to":"04-30"},{"days":"mon","on":"06:00","off":"12:00"}]}`)
	page.signIn(address, token)
	page.visit("schedule?device=a")
	page.fill("[name=week]", "2099-04-28")
	page.sees(".preview", "4月28日", "07:00–18:00", "06:00–12:00")
	page.press("#preview [name=later]")
	page.sees(".preview", "5月5日")
	page.until(`!document.querySelector(".preview").innerText.includes("07:00")`)

	page.fill("[name=to_day]", "31")
	page.sees(".alarm .error", "没有这个日期")
	page.fill("[name=to_month]", "05")
	page.fill(".alarm + .alarm [name=dating]", "dates")
	page.sees(".alarm + .alarm .error", "请选择日期")
	page.fill(".alarm + .alarm [name=date]", "2099-05-06")
	page.sees(".preview .day", "5月6日", "06:00–12:00", "指定日期")
	page.look("editor")
	page.submit()
	page.sees("#state")
	b.says(`"from":"10-01","to":"05-31"},{"on":"06:00","off":"12:00","dates":["2099-05-06"]}`, "get", "a")
}

func TestConsolePreviewShowsWhatApplyDoes(t *testing.T) {
	t.Parallel()
	b, address, token := startConsole(t)
	page := openBrowser(t, "en-GB")
	cloud := connectBackEnd(t, b.brokerURL)
	cloud.apply("schedule", `{"device":"a","windows":[{"days":"daily","on":"00:00","off":"24:00","to":"2020-01-01"}]}`)
	b.says("endedon2020-01-01", "why", "a")
	page.signIn(address, token)
	page.visit("schedule?device=a")
	page.sees(".cautions", "ended on 2020-01-01")
	last := time.Now().UTC().AddDate(0, 0, 3)
	page.fill("[name=to]", last.Format(time.DateOnly))
	page.sees(".effects", "Switched on at once: a.")
	page.fill("[name=apply]", "next_edge")
	page.sees(".effects", "Left alone until", last.AddDate(0, 0, 1).Format(time.DateOnly))
	page.until(`document.querySelectorAll(".preview .held").length >= 3`)
	page.submit()
	page.sees("#state")
	if why := b.cli("why", "a"); !strings.Contains(why, last.AddDate(0, 0, 1).Format(time.DateOnly)) {
		t.Errorf("it does not wait as the preview said: %s", why)
	}
}
