package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/internal/spelling"
)

// hints lists words that tie a longer header to a column. A Chinese one counts
// anywhere in the header, and any other as a whole word.
var hints = map[Column]string{
	Group:     "group groups 分组 群组 组别 分組 群組",
	Circuit:   "circuit circuits 回路 迴路",
	Profile:   "profile",
	Topic:     "topic mqtt 主题 主題",
	Channel:   "channel channels",
	Watts:     "watt watts wattage kw kilowatts kva 功率 千瓦",
	Days:      "weekday weekdays schedule 星期",
	On:        "开机 開機 开启时间",
	Off:       "off 关机 關機 关闭时间",
	Timezone:  "timezone 时区 時區",
	Calendars: "calendar calendars holiday holidays 日历 日曆 节假日",
	Enabled:   "enabled disabled 启用状态 是否停用 是否禁用",
	WorkdayAs: "workday 调休 补班",
}

// bySound undoes the slips of typing Chinese by its sound.
var bySound = strings.NewReplacer(
	"租", "组", "阻", "组", "祖", "组", "工", "功", "公", "功", "律", "率", "绿", "率", "明", "名", "成", "称", "城", "称",
	"会", "回", "汇", "回", "陆", "路", "录", "路", "提", "题", "去", "区", "曲", "区", "厉", "历", "利", "历", "力", "历",
	"形", "型", "其", "期", "起", "启",
)

// qualifier is what follows a header's own words: a remark in brackets, a unit or a number.
var qualifier = regexp.MustCompile(`[(\[【/].*|\d+$`)

// nearColumn gives the column that an unknown header was probably meant for, if
// any. A likeness short of a slip of spelling counts only if the sheet lacks that
// column: beside 设备编号, a header such as 出厂编号 or 设备型号 is something else.
func (s *Sheet) nearColumn(header string) Column {
	header = folded(clip(header))
	key, stem := headerKey(header), headerKey(qualifier.ReplaceAllString(header, ""))
	parts := strings.FieldsFunc(header, func(r rune) bool { return !unicode.IsLetter(r) })
	hinted := func(hint string) bool {
		return slices.Contains(parts, hint) || !isASCII(hint) && strings.Contains(key, hint)
	}
	if key == "日期" && s.has(On) && !s.has(Dates) {
		return Dates
	}
	for _, c := range slices.Backward(allColumns) {
		if slices.Contains(datedColumns, c) && (!s.has(On) || stem != key) { // a list of devices has dates of its own
			continue
		}
		for known := range strings.FieldsSeq(spellings[c]) {
			if spelling.Alike(key, known) || spelling.Alike(stem, known) || !s.has(c) && bySound.Replace(stem) == known {
				return c
			}
		}
		if !s.has(c) && (slices.ContainsFunc(strings.Fields(hints[c]), hinted) || c == Watts && stem == "power") {
			return c
		}
	}
	return ""
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

// startsWithTime matches 7:30 and 7:30-18:00, but no hardware address.
var startsWithTime = regexp.MustCompile(`^[上下中]?午?\d{1,2}[:：]\d\d([:：]\d\d)?($|[^:\d])`)

// holdsTimes reports whether a column has cells, and all of them are times of day.
func holdsTimes(index int, header row, rows []row) (holds bool) {
	for _, r := range rows {
		text := r.cell(index).text
		if text == "" || r.heading || r.repeats(header) || strings.Trim(text, "-/—") == "" {
			continue
		}
		if holds = startsWithTime.MatchString(text); !holds {
			break
		}
	}
	return holds
}
