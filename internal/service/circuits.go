package service

import (
	"strconv"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

// MaxWarmupDays is the most dates whose warm-ups are planned at once.
const MaxWarmupDays = 62

func (s *Service) circuits(c Call) (any, *api.Error) {
	all := s.Gateway.Circuits()
	for i := range all {
		all[i].Warnings = EachIn(c.Actor.Language, all[i].Warnings)
	}
	return all, nil
}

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
