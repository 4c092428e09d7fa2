package service

import (
	"strconv"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// MaxWarmupDays is the most dates whose warm-ups are planned at once.
const MaxWarmupDays = 62

// Circuits is every circuit's load and plan.
type Circuits []api.Circuit

// Worded is that of [Wordable].
func (all Circuits) Worded(language words.Language) any {
	for i := range all {
		all[i].Warnings = EachIn(language, all[i].Warnings)
	}
	return all
}

func (s *Service) circuits(Call) (any, *api.Error) { return Circuits(s.Gateway.Circuits()), nil }

func (s *Service) warmups(c Call) (any, *api.Error) {
	first, err := schedule.ParseDate(c.Query("from"))
	if err != nil {
		return nil, Invalid("from", err)
	}
	days, _ := strconv.Atoi(c.Query("days"))
	return Find(c.Query("device"), func(id devices.ID) ([]api.Warmup, bool) {
		return s.Gateway.Warmups(id, first, min(max(days, 1), MaxWarmupDays))
	})
}
