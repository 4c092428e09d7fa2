package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"github.com/tapwheel/tapwheel/internal/sheet"
)

func openSheetScreen(t *testing.T, language string) (browser, *box) {
	page := openBrowser(t, language)
	b, url, token := startConsole(t)
	page.do(chromedp.Navigate(url + "/signin#token=" + token))
	page.sees(".empty")
	page.press(`nav [href="#/sheet"]`)
	return page, b
}

func TestConsoleShowsEveryChangeOfASheetAndAppliesOnlyThose(t *testing.T) {
	t.Parallel()
	page, b := openSheetScreen(t, "en-GB")
	many := "device,name\n"
	for n := range 250 {
		many += fmt.Sprintf("wd-%d,Room %[1]d\n", n)
	}
	page.upload(b.write("many.csv", many))
	for _, last := range []string{"Room 99", "Room 199"} {
		page.sees("#result", last)
		page.press("[name=next]")
	}
	page.sees("#result", "Room 249")
	page.press("[type=submit]")
	page.sees("#result", "Applied")

	page.upload(b.write("one.csv", strings.Replace(many, "Room 7\n", "Library\n", 1)))
	page.sees(".savebar", "Apply 1 change")
	b.cli("import", b.write("theirs.csv", "device,name\nwd-1,Theirs\nwd-2,Theirs\n"))
	page.press("[type=submit]")
	page.sees("form", "Not applied", "Theirs", "Apply 3 changes")
	if stored := b.cli("export"); strings.Count(stored, "Theirs") != 2 || strings.Contains(stored, "Library") {
		t.Fatalf("something was applied unseen:\n%.200s", stored)
	}
	page.until(`!document.querySelector("[aria-busy]")`)
	page.press("[type=submit]")
	page.sees("#result", "Applied", "Library")
}

// equipmentList has a heading, a column of its own, and power that is shown in kilowatts.
func equipmentList(t *testing.T) string {
	book := excelize.NewFile()
	defer book.Close()
	const tab = "Sheet1"
	kilowatts, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`0.0" kW"`)})
	file := new(strings.Builder)
	if err := errors.Join(err,
		book.SetSheetRow(tab, "A1", &[]any{"设备编号", "安装位置", "功率", "星期", "开机时间", "关机时间"}),
		book.SetSheetRow(tab, "A2", &[]any{"二楼"}), book.MergeCell(tab, "A2", "F2"),
		book.SetSheetRow(tab, "A3", &[]any{"wd-1", "走廊", 3, "周一至周五", "7:00", "18:00"}), book.SetCellStyle(tab, "C3", "C3", kilowatts),
		book.SetSheetRow(tab, "A4", &[]any{"wd-2", "门厅", 1.5, "周六", "7:00", "5:00"}),
		book.Write(file),
	); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestConsoleReadsAnEquipmentListInChinese(t *testing.T) {
	t.Parallel()
	page, b := openSheetScreen(t, "zh-CN")
	page.upload(b.write("second.csv", "device,group,days,on,off\nwd-1,a,mon,7:00,12:00\n,a,mon,14:00,18:00\n"))
	page.sees("#result", "第 3 行", "此行有歧义")
	page.upload(b.write("list.xlsx", equipmentList(t)))
	page.sees("#result", "B (安装位置) 列不会导入", "1 个小标题", "3000", "周一至周五 07:00-18:00", "有 2 处可能填写有误")
	page.sees(".changes li:first-child", "wd-2", "第 4 行")
	page.press("[type=submit]")
	page.sees("#result", "已应用", "有 2 处可能填写有误")

	const download = `fetch(document.querySelector("[download]").href).then((r) => r.bytes()).then((bytes) => window.exported = bytes.toBase64())`
	page.until(download)
	page.until("window.exported")
	encoded, err := chromedp.Run(page.ctx, chromedp.Evaluate[[]byte]("window.exported"))
	if err != nil {
		t.Fatal(err)
	}
	var exported []byte
	if err := json.Unmarshal(encoded, &exported); err != nil {
		t.Fatal(err)
	}
	if headers := sheet.Read(exported, sheet.Options{}).Headers; headers[sheet.Device] != "A (设备编号)" {
		t.Errorf("the export has the headers %v", headers)
	}
	page.upload(b.write("exported.xlsx", string(exported)))
	page.sees("#result", "无需修改")
}
