package devices

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestCounterCountsOnlyRealUse(t *testing.T) {
	const usual = 5 * time.Minute
	same := func(kWh float64, n int) []float64 { return slices.Repeat([]float64{kWh}, n) }
	for name, c := range map[string]struct {
		readings []float64
		gap      time.Duration
		watts    int32
		want     float64
	}{
		"steady":                      {[]float64{12, 12.1, 12.1, 12.3}, usual, 0, 0.3},
		"spike":                       {[]float64{12, 12.1, 12100, 12.2}, usual, 0, 0.2},
		"small spike":                 {[]float64{12, 12.1, 13.5, 12.2}, usual, 0, 0.2},
		"spike that is repeated":      {[]float64{12, 12100, 12100, 12100, 12.2}, usual, 0, 0.2},
		"spike after a night":         {slices.Concat(same(12, 144), same(120, 8), []float64{12, 12.1}), usual, 0, 0.1},
		"spike first":                 {[]float64{12100, 12.1, 12.2, 12.3}, usual, 0, 0.2},
		"spike last":                  {[]float64{12, 12.1, 12100}, usual, 0, 0.1},
		"false zero":                  {[]float64{12, 0, 12.2}, usual, 0, 0.2},
		"false zero for hours":        {slices.Concat([]float64{1}, same(0, 50), []float64{1.2}), usual, 0, 0.2},
		"false zero first":            {[]float64{0, 1.5, 1.6}, usual, 0, 0.1},
		"false low":                   {[]float64{12, 0.01, 12.1, 11, 12.2}, usual, 0, 0.2},
		"reset":                       {[]float64{12, 12.1, 0.1, 0.2, 0.3}, usual, 0, 0.4},
		"reset that shows its zero":   {[]float64{12, 0, 0, 0.1, 0.2}, usual, 0, 0.2},
		"restored":                    {[]float64{12, 12.1, 5, 5.1}, usual, 0, 0.2},
		"zero, then restored":         {[]float64{12, 12.1, 0, 11, 11.1}, usual, 0, 0.2},
		"counts from zero, restored":  {[]float64{500, 0, 0.1, 500.1, 500.2}, usual, 0, 0.2},
		"set higher":                  {[]float64{12, 900, 900.1}, usual, 0, 0.1},
		"rises hourly, said often":    {slices.Concat(same(12, 60), same(15, 60), same(18, 60)), time.Minute, 0, 6},
		"large heater with no rating": {slices.Concat([]float64{10, 11, 12}, same(13, 8)), usual, 0, 3},
		"large heater by its rating":  {[]float64{10, 15, 20}, usual, 60_000, 10},
	} {
		var counter Counter
		now, used := time.Date(2026, 9, 7, 6, 0, 0, 0, time.UTC), 0.0
		for _, kWh := range c.readings {
			used += counter.Take(now, kWh, c.watts)
			now = now.Add(c.gap)
		}
		if math.Abs(used-c.want) > 1e-6 {
			t.Errorf("%s: %v kWh, want %v", name, used, c.want)
		}
	}
}
