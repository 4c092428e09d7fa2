package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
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
	Watts:     "watts watt wattsw powerw 功率 功率w 功率瓦 额定功率 额定功率w 瓦数",
	Days:      "days day week weekdays 星期 周 重复",
	On:        "on ontime timeon opentime start starttime 开机时间 开机 开启时间 开始时间 開機時間",
	Off:       "off offtime timeoff closetime end endtime 关机时间 关机 关闭时间 结束时间 關機時間",
	Timezone:  "timezone tz 时区 時區",
	Calendars: "calendars calendar 日历 日曆",
	Enabled:   "enabled 启用 是否启用 啟用",
	WorkdayAs: "workdayas 调休按 补班按",
	Apply:     "apply 生效 生效方式",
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

// columnOf gives "" for a header that it does not know.
func columnOf(header string) Column {
	if strings.HasPrefix(header, string(remark)) {
		return remark
	}
	return columnByKey[headerKey(header)]
}

// findHeader gives the index of the first row that names the most columns, and how many it names.
func findHeader(rows []row) (index, named int) {
	for i, r := range rows[:min(len(rows), maxTitleRows+1)] {
		found := map[Column]bool{}
		for _, cell := range r.cells {
			if c := columnOf(cell); c != "" && c != remark {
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
func (r *reader) readHeader(header row) bool {
	r.header, r.place = header, map[Column]int{}
	for i, text := range header.cells {
		column, name := columnOf(text), label(i, text)
		switch {
		case text == "":
		case column == remark:
			r.Notes = append(r.Notes, "column "+name+" is not imported")
		case column == "":
			r.problem(header.number, name, "unknown header; use one of %s, or start it with # to leave the column out", join(allColumns, ", "))
		case r.has(column):
			r.problem(header.number, name, "means the same as column %s; keep one of them", r.Headers[column])
		default:
			r.Headers[column], r.place[column] = name, i
		}
	}
	usable := r.has(Device) || r.has(Group)
	if !usable {
		r.problem(header.number, "", `there is no "device" (设备编号) column; add one`)
	}
	if missing := slices.DeleteFunc(slices.Clone(windowColumns), r.has); len(missing)%len(windowColumns) != 0 {
		r.problem(header.number, "", "there is no %s column; a schedule needs days, on and off (星期, 开机时间, 关机时间)", join(missing, " or "))
		usable = false
	}
	return usable
}
