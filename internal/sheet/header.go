package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"github.com/tapwheel/tapwheel/words"
)

// maxTitleRows is how many rows that are not empty may stand above the header.
const maxTitleRows = 30

// remark is a column that is for people only.
const remark Column = "#"

// spellings lists the headers of each column, as [headerKey] gives them.
var spellings = map[Column]string{
	Device:    "device deviceid id mac eid 设备编号 设备 设备id 设备号 编号 設備編號 設備",
	Name:      "name devicename 名称 设备名称 名稱 設備名稱",
	Group:     "group groupname 分组 组 组名 组别 群组 分組 群組",
	Circuit:   "circuit 回路 电路 线路 迴路",
	Profile:   "profile 类型 设备类型 协议 類型",
	Topic:     "topic mqtttopic 主题 mqtt主题 主題",
	Channel:   "channel 通道 通道号 通道號",
	Watts:     "watts watt wattage ratedpower powerrating 功率 额定功率 設備功率 设备功率 額定功率 瓦数",
	Warmup:    "warmup warmuptime 预热时长 预热时间 預熱時間",
	Days:      "days day week weekdays 星期 周 重复",
	On:        "on ontime timeon opentime start starttime 开机时间 开机 开启时间 开始时间 開機時間",
	Off:       "off offtime timeoff closetime end endtime 关机时间 关机 关闭时间 结束时间 關機時間",
	From:      "from fromdate datefrom startdate validfrom 开始日期 起始日期 開始日期",
	To:        "to todate dateto enddate validto 结束日期 截止日期 結束日期",
	Dates:     "dates 指定日期",
	When:      "when 适用日 適用日",
	Timezone:  "timezone tz 时区 時區",
	Calendars: "calendars calendar 日历 日曆",
	Enabled:   "enabled 启用 是否启用 啟用",
	WorkdayAs: "workdayas 调休按 补班按",
	Apply:     "apply 生效 生效方式",
	Ready:     "ready 提前预热",
	remark:    "no note notes comment comments remark remarks 序号 备注 说明 序號 備註",
}

var columnByKey = func() map[string]Column {
	byKey := map[string]Column{}
	for column, keys := range spellings {
		for key := range strings.FieldsSeq(keys) {
			byKey[key] = column
		}
	}
	return byKey
}()

// headerKey drops what does not tell headers apart: case, width, spaces and marks.
func headerKey(text string) string {
	return keep(folded(text), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// powerWithUnit matches the key of a header such as 功率(kW), Power in W or kW.
var powerWithUnit = regexp.MustCompile(`^(|power|` + strings.ReplaceAll(spellings[Watts], " ", "|") + `)(in|单位|單位)?(k?w|千?瓦|(kilo)?watts?)$`)

// columnOf gives "" for a header that it does not know.
func columnOf(header string) Column {
	if strings.HasPrefix(header, string(remark)) {
		return remark
	}
	key := headerKey(fmt.Sprintf("%.200s", header))
	if len(key) > 1 && powerWithUnit.MatchString(key) {
		return Watts
	}
	return columnByKey[key]
}

// findHeader gives the index of the first row that names the most columns, and how many it names.
func findHeader(rows []row) (index, named int) {
	for i, r := range rows[:min(len(rows), maxTitleRows+1)] {
		found := map[Column]bool{}
		for _, cell := range r.cells {
			if c := columnOf(cell.text); c.imported() {
				found[c] = true
			}
		}
		if len(found) > named {
			index, named = i, len(found)
		}
	}
	return index, named
}

// label names a column by its letter and its header.
func label(index int, header string) string {
	letter, _ := excelize.ColumnNumberToName(index + 1) // fails only far past MaxColumns
	if header == "" {
		return letter
	}
	return fmt.Sprintf("%s (%.40s)", letter, keep(header, unicode.IsPrint))
}

// readHeader reports whether the rows below can be read by it.
func (r *reader) readHeader(header row, rows []row) bool {
	r.header, r.place = header, map[Column]int{}
	for _, title := range header.cells {
		switch column, name := columnOf(title.text), label(int(title.index), title.text); {
		case !column.imported():
		case slices.Contains(datedColumns, column) && holdsTimes(int(title.index), header, rows):
			r.problem(header.number, name, "sheet.header.times")
		case r.has(column):
			r.problem(header.number, name, "sheet.header.twice", r.Headers[column])
		default:
			r.Headers[column], r.place[column] = name, int(title.index)
			r.inKilowatts = r.inKilowatts || column == Watts && kilowatts.MatchString(headerKey(title.text))
		}
	}
	unknown := r.leaveOut(rows)
	// An unknown column may hold the ids, and each row would then pass for its group's schedule.
	usable := r.has(Device) || r.has(Group) && !unknown
	if !usable {
		r.problem(header.number, "", "sheet.header.noDevice")
	}
	missing := slices.DeleteFunc(slices.Clone(windowColumns), func(c Column) bool { return r.has(c) || c == Days && r.has(Dates) })
	if len(missing) > 0 && (slices.ContainsFunc(windowColumns, r.has) || slices.ContainsFunc(datedColumns, r.has)) {
		r.problem(header.number, "", "sheet.header.noWindow", words.Join("list.or", titles(missing)))
		usable = false
	}
	return usable
}

// leaveOut names the columns that are not imported, and refuses those that seem
// meant to be. It reports whether any header is unknown.
func (r *reader) leaveOut(rows []row) (unknown bool) {
	for _, title := range r.header.cells {
		column, name := columnOf(title.text), label(int(title.index), title.text)
		if column.imported() {
			continue
		}
		unknown = unknown || column == ""
		switch near := r.nearColumn(title.text); {
		case column == "" && near != "":
			r.problem(r.header.number, name, "sheet.header.near", near.title())
		case column == "" && holdsTimes(int(title.index), r.header, rows):
			r.problem(r.header.number, name, "sheet.header.times")
		default:
			r.Notes = append(r.Notes, words.Say("sheet.note.column", name))
		}
	}
	return unknown
}

// title is the column's header in an export.
func (c Column) title() words.Phrase { return words.Say("sheet.column." + words.Kind(c)) }

func titles(columns []Column) (all []words.Phrase) {
	for _, c := range columns {
		all = append(all, c.title())
	}
	return all
}
