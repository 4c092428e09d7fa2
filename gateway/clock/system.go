package clock

import "time"

// System returns the machine's clock. It is not safe for concurrent use.
func System() Clock { return &systemClock{start: time.Now(), asleepAtStart: timeAsleep()} }

type systemClock struct {
	start                 time.Time
	gap                   time.Duration // between the wall and monotonic clocks, when last examined
	asleep, asleepAtStart time.Duration
}

func (s *systemClock) Now() Now {
	now := time.Now()
	// Only a step or a suspend parts the two clocks, so only then is the
	// kernel asked. Reading again rules out a pause in mid-reading.
	if (s.gapAt(now) - s.gap).Abs() > stepThreshold/4 {
		s.asleep = max(s.asleep, timeAsleep()-s.asleepAtStart)
		now = time.Now()
		s.gap = s.gapAt(now)
	}
	return Now{Wall: now.Round(0), Elapsed: now.Sub(s.start) + s.asleep, Asleep: s.asleep}
}

func (s *systemClock) gapAt(now time.Time) time.Duration {
	return now.Round(0).Sub(s.start) - now.Sub(s.start)
}

func (s *systemClock) Machine() Machine {
	return Machine{BootID: bootID(), HasRTC: hasRTC(), Synchronised: s.Synchronised()}
}
