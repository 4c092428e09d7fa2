package console

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/report"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

const monthLayout = "2006-01"

// month is one page of a month's groups, or of one group's devices.
type month struct {
	paging
	From    schedule.Date   `json:"from"`
	Total   api.Use         `json:"total"`
	Groups  []api.GroupUse  `json:"groups,omitempty"`
	Devices []api.DeviceUse `json:"devices,omitempty"`
	// MayBackUp says that the reader may download a backup.
	MayBackUp bool `json:"may_back_up"`
}

// usageOf reads the query's "month", by default the present one.
func (s server) usageOf(c service.Call) (api.Usage, *api.Error) {
	first, err := time.Parse(monthLayout, cmp.Or(c.Query("month"), s.Gateway.Now().Format(monthLayout)))
	if err != nil {
		return api.Usage{}, api.Refusal(api.CodeInvalid, "month", "report.month")
	}
	usage, err := s.Gateway.Usage(schedule.DateOf(first, time.UTC), schedule.DateOf(first.AddDate(0, 1, -1), time.UTC))
	if err != nil {
		return usage, api.Refuse(api.CodeUnavailable, "", words.Of(err))
	}
	return usage, nil
}

// month gives the groups, or if the query has "members", the devices of its "group", which is empty for those with none.
func (s server) month(c service.Call) (any, *api.Error) {
	usage, refusal := s.usageOf(c)
	if refusal != nil {
		return nil, refusal
	}
	shown := month{From: usage.From, MayBackUp: c.Actor.Lacks(api.Administer) == nil}
	if !c.URL.Query().Has("members") {
		slices.SortFunc(usage.Groups, func(a, b api.GroupUse) int { return natural(a.Group, b.Group) })
		shown.Total = usage.Total
		shown.Groups, shown.paging = pageOf(usage.Groups, c)
		return shown, nil
	}
	group := devices.GroupName(c.Query("group"))
	if i := slices.IndexFunc(usage.Groups, func(g api.GroupUse) bool { return g.Group == group }); i >= 0 {
		shown.Total = usage.Groups[i].Use
	}
	members := slices.DeleteFunc(usage.Devices, func(d api.DeviceUse) bool { return d.Group != group })
	slices.SortFunc(members, func(a, b api.DeviceUse) int { return natural(a.Device, b.Device) })
	shown.Devices, shown.paging = pageOf(members, c)
	return shown, nil
}

// monthFile takes its language from the query, since a link can send no header.
func (s server) monthFile(c service.Call) (any, *api.Error) {
	usage, refusal := s.usageOf(c)
	if refusal != nil {
		return nil, refusal
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="usage-`+usage.From.String()[:len(monthLayout)]+`.csv"`)
		_ = report.WriteCSV(w, usage, words.Language(c.Query("language"))) // fails only if the caller has gone
	}), nil
}
