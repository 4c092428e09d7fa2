package calendarfile

import (
	"regexp"
	"strings"
	"unicode/utf8"

	ics "github.com/arran4/golang-ical"
	"golang.org/x/text/unicode/norm"

	"github.com/tapwheel/tapwheel/schedule"
)

// appleSpecialDay is how Apple's feeds mark both days off and make-up workdays.
const appleSpecialDay = "X-APPLE-SPECIAL-DAY"

// The patterns read text that has been through [folded].
var (
	// workMark makes a workday on any date. A bare 班 is none: 班会 is a class meeting.
	workMark = regexp.MustCompile(`[上补補]班|[补補](行|上|(周|週|星期).的?)?上?[课課]|[(\[【] ?班 ?[)\]】]|` +
		`\b(make.?up|compensatory|adjusted|special) (work(ing)?|school|class(es)?)\b|\bmake.?up (work|school)day`)
	// weekendWork makes a workday of a weekend date only. On a weekday, a "teacher workday" is a day without pupils.
	weekendWork = regexp.MustCompile(`\b(work(ing)?|school|class|teaching).?days?\b|\bmake.?up day|\bworking (satur|sun|weekend)|` +
		`工作日|上[课課学學]|出勤日|登校日|授業日|arbeitstag|munkanap|рабоч(ий день|ая суббота)`)
	noWork = regexp.MustCompile(`(不用?|不需要?|[无無毋][需须須]|免|停止?|[暂暫]停|取消|非)([上补補]行?上?[班课課学學]|[、及和与與]|工作日)+|[补補][班课課]取消|` +
		`\b(non|no|not an?).?(make.?up )?(work(ing)?|school|class|teaching)(.?days?)?|\bmake.?up day off|\b(in lieu of|in exchange for|instead of|off for)\b.*|нерабоч\S*`)
	restMark = regexp.MustCompile(`[(\[【] ?休 ?[)\]】]`)

	holidayWord = regexp.MustCompile(`\b(holidays?|vacations?|break|recess|closed|closure|shut.?down|days? off|no (school|class(es)?|students)|non.?(working|school|pupil))\b|` +
		`ferien|feiertag|frei\b|geschlossen|vacances|férié|congé|ferm[ée]|vacaciones|festivo|feriado|férias|vacanze|chius[ou]|vakantie|\bferie|` +
		`(sommar|höst|jul|sport|påsk)lov|loma\b|wakacje|prázdniny|szünet|\btatil|\blibur|каникул|канікул|выходн|нерабоч|праздник|عطلة|חופש|` +
		`假|休[^学學]|[公连連]休|停[课課班工业業]|[闭閉][校馆館园園]|黄金周|祝日|방학|휴[일교무업]`)
	// halfTerm is a week off, but some schools call each six weeks of teaching so.
	halfTerm = regexp.MustCompile(`\bhalf.?term\b`)
	// swapWord says only that days are exchanged, not which way.
	swapWord = regexp.MustCompile(`[调調]休`)

	// openWord suggests that the site is open, unless the title also reads as a holiday. A feed that
	// has solar terms or Halloween, and marks nothing, lists other ordinary days too.
	openWord = regexp.MustCompile(`\b(terms?|semesters?|trimest(er|re)s?|exams?|half.?day|early (dismissal|release)|work(ing)?.?day)\b|[学學]期|考[试試]|학기|vorlesungszeit|` +
		`valentin|halloween|(mother|father).{0,2}s? day|daylight.saving|groundhog|april fool|(情人|母[亲親]|父[亲親]|愚人|[万萬][圣聖]|植[树樹])[节節]|` +
		`^(节气|節氣)?[ :]*(立[春夏秋冬]|[春秋]分|[夏冬]至|[小大][寒暑雪]|雨水|[惊驚][蛰蟄]|[谷穀]雨|小[满滿]|芒[种種]|[处處]暑|[白寒]露|霜降)$`)
	// openMark says so whatever else the title says.
	openMark = regexp.MustCompile(`\b((first|last) day of (school|term|class)|back to school|(school|class(es)?)s? (resume|reopen)|breaks? up\b|(day|week) before .*(break|holiday))|[开開][学學]|сокращ[её]нн`)

	noHolidayMark = regexp.MustCompile(`\bnot an? (\w+ )?holiday|\(observance\)|不放假|kein (gesetzlicher )?feiertag`)
	halfDayMark   = regexp.MustCompile(`\bhalf.day holiday|半天假`)

	// The first line of a description in Google's feeds is the kind of day.
	observanceKind = regexp.MustCompile(`^(observances?|gedenktag|祭日|기념일|假日節慶)$`)
	holidayKind    = regexp.MustCompile(`^((public|bank|federal|national|school) holiday|(gesetzlicher )?feiertag|jour férié|(día )?festivo|feriado|公[众眾]假期|國定假日|祝日|공휴일)`)
	linkOrMeeting  = regexp.MustCompile(`://|google\.\w|google (meet|doc|drive|form|map|class)`)
)

const (
	maxHalfTermDays = 17
	maxKindLength   = 40
)

// folded gives text in lower case, with full-width characters made plain.
func folded(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// meaning is what an event's words and marks say of it, before its dates are known.
type meaning struct {
	skip        Skip
	work        bool
	weekendWork bool
	rest        bool // it bears a mark that only days off bear
	holiday     bool
	halfTerm    bool
	open        bool
}

func meaningOf(e *event) meaning {
	title := folded(labelOf(e.summary))
	kind, hint, _ := strings.Cut(strings.TrimSpace(folded(e.value(ics.ComponentPropertyDescription))), "\n")
	kind = strings.TrimSpace(kind)
	affirmed, apple := noWork.ReplaceAllString(title, " "), e.value(appleSpecialDay)

	m := meaning{rest: apple == "WORK-HOLIDAY" || restMark.MatchString(title), halfTerm: halfTerm.MatchString(title)}
	m.work = apple == "ALTERNATE-WORKDAY" || apple != "WORK-HOLIDAY" && workMark.MatchString(affirmed)
	m.weekendWork = !m.rest && weekendWork.MatchString(affirmed)
	named := holidayWord.MatchString(swapWord.ReplaceAllString(title, " ") + " ")
	m.holiday = m.rest || holidayKind.MatchString(kind) || named && !openMark.MatchString(title)
	m.open = openMark.MatchString(title) || openWord.MatchString(title)

	// In every language, Google follows the word for an observance with how to hide them in its settings.
	hidable := utf8.RuneCountInString(kind) <= maxKindLength && strings.Contains(hint, "google") && !linkOrMeeting.MatchString(hint)
	switch {
	case m.rest:
	case observanceKind.MatchString(kind), observanceKind.MatchString(folded(e.value(ics.ComponentPropertyCategories))),
		hidable && !m.holiday, noHolidayMark.MatchString(title):
		m.skip = SkipObservance
	case halfDayMark.MatchString(kind + "\n" + hint):
		m.skip = SkipHalfDay
	}
	return m
}

// on applies the meaning to one run of the event's dates.
func (m meaning) on(from, to schedule.Date, label string) item {
	it := item{Entry: schedule.Entry{From: from, To: to, As: schedule.AsOff, Label: label}}
	days, weekdays := it.Days(schedule.Daily), it.Days(schedule.Weekdays)
	switch {
	case m.work, m.weekendWork && weekdays == 0:
		it.As = schedule.AsWorkday
		if m.holiday && days > 2 {
			it.doubt = DoubtMixed
		}
	case m.skip != "":
		it.skip = m.skip
	case m.holiday, m.halfTerm && days <= maxHalfTermDays:
	case m.open && weekdays > 0:
		it.doubt = DoubtOpen
	default:
		it.assumed = true
	}
	return it
}
