package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tapwheel/tapwheel/devices"
)

var (
	latinWord = regexp.MustCompile(`[A-Za-z]{2,}[0-9]*`)
	// names are the same in every language: the gateway's id and version, products, formats, and a plug's own code for its fault.
	names = regexp.MustCompile(`^site\b|\(devel\)|\bv\d+\.\d+\.\d+[-+.\w]*|tapwheel|shelly\d|shellies|tasmota|esphome|openbeken|zigbee2mqtt|native|MQTT|API|UTC|Asia/Shanghai|Excel|WPS|holiday-cn|UTF-8|GBK|GB18030|Big5|Windows-1252|CSV|JSON|iCalendar|MiB|\.(xlsx|csv|ics|json)|（overtemperature = 1）`)
)

// inChinese waits for some words, then fails on any English word that the page has, shown or folded away.
func (b browser) inChinese(selector string, words ...string) {
	b.t.Helper()
	b.until(`(document.querySelectorAll("details").forEach((e) => e.open = true), true)`)
	b.sees(selector, words...)
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		`[document.body.innerText, ...[...document.querySelectorAll("[aria-label]")].map((e) => e.ariaLabel)].join("\n")`))
	if err != nil {
		b.t.Fatal(err)
	}
	for line := range strings.Lines(text) {
		if latinWord.MatchString(names.ReplaceAllString(line, " ")) {
			b.t.Errorf("English beside %s: %s", selector, line)
		}
	}
}

func TestConsoleShowsAChineseReaderNoEnglish(t *testing.T) {
	t.Parallel()
	page := openBrowser(t, "zh-CN", "status of 4")
	b, address, token := startConsole(t)
	cloud, lobby := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "一号")
	cloud.apply("calendar", `{"name":"校历","days":[{"from":"2020-01-01","as":"off","label":"元旦"}]}`)
	cloud.apply("device", `{"device":"一号","name":"大厅","group":"宿舍","circuit":"东","watts":1500}`)
	cloud.apply("schedule", `{"device":"一号","enabled":false,"apply":"next_edge","timezone":"Asia/Shanghai","workday_as":"fri","calendars":[],
		"windows":[{"days":"mon,wed-fri","on":"07:00","off":"08:00"}]}`)
	cloud.apply("delete", `{"device":"一号","only":"schedule"}`)
	cloud.apply("schedule", `{"group":"宿舍","calendars":["校历"],"windows":[{"days":"daily","on":"00:00","off":"24:00"}]}`)
	lobby.await(devices.On)
	b.eventually("the on is confirmed", func() bool { return b.statusOf("一号").Confirmed }) // or the lock may overtake its answer
	cloud.apply("lock", `{"device":"一号","locked":true}`)
	lobby.await(devices.Off)
	b.cli("unlock", "一号")
	b.cli("off", "一号", "--for", "1h")
	b.cli("auto", "一号")
	b.cli("off", "一号", "--for", "3d")
	b.cli("off", "一号", "--in", "10d", "--for", "1d")
	cloud.apply("device", `{"device":"二号","name":"体育馆","profile":"shelly1","topic":"shellies/二号"}`)
	cloud.PublishRetained("shellies/二号/overtemperature", "1")

	page.do(chromedp.Navigate(address + "/signin"))
	page.keys("#token", "1\r")
	page.sees("#problem", "令牌不正确")
	page.keys("#token", token+"\r")
	page.inChinese(".alerts", "体育馆 报告了故障", "温度过高", "日历 校历 没有今后的日期", "最后一个日期是")

	page.visit("device?device=一号")
	page.sees("#history", "更早")
	page.inChinese("#history", "网关启动", "设置日历", "名称=大厅", "周一,周三至周五 07:00-08:00", "已停用", "删除", "分组 宿舍",
		"发送开机指令", "确认已开机", "锁定", "解锁", "手动关机", "恢复自动", "命令行")
	page.inChinese("#state", "手动关机（命令行）", "每天 00:00-24:00", "已预约")
	page.press("[name=auto]")
	page.inChinese("dialog", "将结束", "手动关机")
	page.press("dialog [name=cancel]")
	page.press("[name=details]")
	page.keys("dialog [name=circuit]", "#\r")
	page.inChinese("dialog")
	page.press("dialog [name=cancel]")

	page.visit("device?device=二号")
	page.inChinese("#state", "上报故障", "温度过高")
	page.press("[name=details]")
	page.keys("dialog [name=topic]", "#\r")
	page.inChinese("dialog .error", "通配符")
	page.press("dialog [name=cancel]")
	cloud.PublishRetained("shellies/二号/overtemperature", "0")
	b.cli("unlock", "二号")
	page.until(`(document.querySelector("#history [name=reload]").click(), document.querySelector("#history").textContent.includes("告警解除"))`)
	page.inChinese("#history", "产生告警", "告警解除")

	for screen, word := range map[string]string{"groups": "每天", "schedule?group=宿舍": "预览", "calendars": "校历", "calendar?name=校历": "校历", "device?device=无": "未找到"} {
		page.visit(screen)
		page.inChinese("main", word)
	}
	page.visit("sheet")
	const sheet = "设备,星期,开机,关机\n三号,周一至周五,%s,18:00\n"
	page.upload(b.write("1.csv", fmt.Sprintf(sheet, "25:00")))
	page.inChinese("#result", "第 2 行")
	page.upload(b.write("2.csv", fmt.Sprintf(sheet, "7:00")))
	page.inChinese("#result", "周一至周五 07:00-18:00")
}
