package devices

import "time"

const (
	// No heater is taken to draw more than likelyKW without proof, or more than
	// possibleKW at all, unless its rating says so.
	likelyKW, possibleKW = 4, 25
	// counterSlack, in kWh, allows for rounding and for a message that was held up.
	counterSlack = 0.1
	// counterLag is the longest that a plug repeats an old value of a counter that has risen.
	counterLag = 2 * time.Hour
	// doubtLasts is how long an odd value must stand to be believed.
	doubtLasts = 30 * time.Minute
)

// Counter turns the readings of an energy counter into use. An odd reading
// counts for nothing until the next ones bear it out, so a spike or a false
// zero leaves no trace. The zero value has had no reading.
type Counter struct {
	counted mark // use is counted up to here
	doubted mark // the latest odd reading, as first heard
	movedAt time.Time
}

type mark struct {
	kWh float64
	at  time.Time // zero if there is no mark
}

// CounterAt resumes from what [Counter.Counted] gave.
func CounterAt(kWh float64, at time.Time) Counter {
	return Counter{counted: mark{kWh, at}, movedAt: at}
}

// Counted gives the reading up to which use is counted, and when that was last
// heard; the time is zero before the first.
func (c *Counter) Counted() (kWh float64, at time.Time) { return c.counted.kWh, c.counted.at }

// Take gives the kWh that a live reading adds. watts is the heater's rating, or 0.
func (c *Counter) Take(now time.Time, kWh float64, watts int32) (used float64) {
	likely := max(likelyKW, 1.5*float64(watts)/1000)
	doubted, movedAt := c.doubted, now
	switch {
	case c.counted.at.IsZero():
	case c.counted.reaches(kWh, now, likely):
		used = kWh - c.counted.kWh
	case doubted.at.IsZero() || !doubted.reaches(kWh, now, doubted.fastest(likely)):
		c.doubted = mark{kWh, now}
		return 0
	case kWh == doubted.kWh && (kWh == 0 || now.Sub(doubted.at) < doubtLasts):
		return 0
	default:
		used = c.useBeforeDoubt(likely) + kWh - doubted.kWh
		if kWh == doubted.kWh {
			movedAt = doubted.at
		}
	}
	if c.movedAt.IsZero() || kWh != c.counted.kWh {
		c.movedAt = movedAt
	}
	c.counted, c.doubted = mark{kWh, now}, mark{}
	return used
}

// useBeforeDoubt gives the use between the counted reading and an odd one that has proved true.
func (c *Counter) useBeforeDoubt(likely float64) float64 {
	from, to := c.counted, c.doubted
	late := mark{from.kWh, from.at.Add(-min(from.at.Sub(c.movedAt), counterLag))}
	switch {
	case from.reaches(to.kWh, to.at, from.fastest(likely)), from.kWh > 0 && late.reaches(to.kWh, to.at, likely):
		return to.kWh - from.kWh
	case to.kWh < from.kWh/2 && mark{0, from.at}.reaches(to.kWh, to.at, likely):
		return to.kWh // it started again from zero
	}
	return 0 // it was set, or restored to a saved value
}

// reaches says that a heater of some power could bring the counter from m to a reading.
func (m mark) reaches(kWh float64, at time.Time, kW float64) bool {
	return kWh >= m.kWh && kWh-m.kWh <= kW*max(0, at.Sub(m.at).Hours())+counterSlack
}

// fastest is the most power that a rise from m can mean. A leap from zero is a saved value coming back.
func (m mark) fastest(likely float64) float64 {
	if m.kWh == 0 {
		return likely
	}
	return max(likely, possibleKW)
}
