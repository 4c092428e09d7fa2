package sheet_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestDatesAsPeopleTypeThem(t *testing.T) {
	s := read(`设备编号,星期,开机时间,关机时间,开始日期,结束日期,指定日期,适用日
a,周一至周五,7:00,18:00,10月1日,30-Apr,,
a,周三,10:00,12:00,2027/7/1,,,假日
a,,6:00,12:00,,,"2027年6月8日、2027-06-07",
`)
	wantText(t, rowsOf(s), `a,mon-fri,07:00,18:00,'10-01,'04-30,,
a,wed,10:00,12:00,'2027-07-01,,,days_off
a,,06:00,12:00,,,"'2027-06-07, 2027-06-08",`)
	wantText(t, rowsOf(read("device,dates,on,off\na,\"June 7, 2027\",6:00,12:00\n")), "a,06:00,12:00,'2027-06-07")
}

func TestDatesInDoubtAreRefused(t *testing.T) {
	wantProblems(t, read(`device,days,on,off,from,dates,when
a,mon,7:00,8:00,6/7/2027,,
b,mon,7:00,8:00,10-01,,
c,mon,7:00,8:00,,2027-06-07,
d,,7:00,8:00,,06-07,
e,mon,7:00,8:00,,,sometimes
f,,,,,2027-06-07,
`).Problems, "row 2, column E … ambiguous", "row 3, column to … both ends", "row 4, column F … either days or dates",
		"row 5, column F … year is missing", "row 6, column G … days_off", "row 7, column C … blank", "row 7, column D … blank")
	wantProblems(t, read("device,days,on,off,日期\na,mon,7:00,8:00,2027-06-07\n").Problems, "row 1, column E … dates")
	wantProblems(t, read("device,name,Date\na,Hall,2027-06-07\n").Problems)
}

func TestDatesAsExcelStoresThem(t *testing.T) {
	const october1 = 46661 // of 2027
	from1904 := func(book *excelize.File) {
		check(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	}
	for _, c := range []struct {
		style excelize.Style
		also  func(*excelize.File)
		want  string
	}{
		{style: excelize.Style{NumFmt: 14}, want: "'2027-10-01,'2027-10-01"},
		{style: excelize.Style{NumFmt: 14}, also: from1904, want: "'2031-10-02,'2031-10-02"},
		{style: excelize.Style{CustomNumFmt: new("dd/mm/yyyy")}, want: "'2027-10-01,'2027-10-01"},
		{style: excelize.Style{NumFmt: 16}, want: "'10-01,'10-01"},
		{style: excelize.Style{CustomNumFmt: new(`m"月"d"日";@`)}, want: "'10-01,'10-01"},
		{style: excelize.Style{NumFmt: 17}, want: "turned this into"},
		{want: "count of days"},
	} {
		book := excelize.NewFile()
		check(book.SetSheetRow("Sheet1", "A1", &[]any{"device", "days", "on", "off", "from", "to"}))
		check(book.SetSheetRow("Sheet1", "A2", &[]any{"a", "daily", "7:00", "8:00", october1, october1}))
		check(book.SetCellStyle("Sheet1", "E2", "F2", must(book.NewStyle(&c.style))))
		if c.also != nil {
			c.also(book)
		}
		if got := csvOf(read(must(book.WriteToBuffer()).String())); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestASheetWithoutDateColumnsKeepsStoredDates(t *testing.T) {
	g, _ := startGateway(t)
	wantProblems(t, apply(g, read("device,days,on,off,from,to,dates\na,daily,7:00,8:00,10-01,04-30,\na,daily,9:00,10:00,05-01,09-30,\na,,6:00,7:00,,,2099-06-07\n")).Problems)
	if result := apply(g, read("device,days,on,off\na,daily,9:00,10:00\na,daily,7:00,8:00\n")); result.Unchanged != 1 {
		t.Errorf("the seasons were lost: %+v", result)
	}
	if result := apply(g, read("device,days,on,off\na,daily,9:00,11:00\n")); result.Changed != 1 || len(result.Warnings) != 1 || result.Warnings[0].Code != "dates_lost" {
		t.Errorf("new hours gave %+v", result)
	}
}
