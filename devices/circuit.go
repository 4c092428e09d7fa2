package devices

import (
	"cmp"
	"time"
)

// DefaultCircuit has every device that names none, if it is configured.
const DefaultCircuit CircuitName = "default"

// OrDefault takes no name to mean the default circuit.
func (n CircuitName) OrDefault() CircuitName { return cmp.Or(n, DefaultCircuit) }

// DefaultStagger is the gap between switch-ons on a circuit that sets none.
const DefaultStagger = 2 * time.Second

// Line is one of a circuit's two queues. First attempts go before retries.
type Line uint8

// The lines.
const (
	FirstLine Line = iota
	RetryLine
)

// Circuit lets heaters start one at a time. It holds keys and no commands, so
// its user decides afresh when a turn comes.
type Circuit[K any] struct {
	Stagger time.Duration
	// FreeAt is the earliest time for the next switch-on.
	FreeAt time.Duration
	lines  [2][]K
}

// Join queues a key, and estimates when its turn comes.
func (c *Circuit[K]) Join(now time.Duration, line Line, key K) time.Duration {
	ahead := len(c.lines[FirstLine])
	if line == RetryLine {
		ahead += len(c.lines[RetryLine])
	}
	c.lines[line] = append(c.lines[line], key)
	return max(now, c.FreeAt) + time.Duration(ahead)*c.Stagger
}

// Next takes the key whose turn it is now. A turn that is not used costs nothing.
func (c *Circuit[K]) Next(now time.Duration) (key K, ok bool) {
	for i, line := range c.lines {
		if len(line) > 0 && now >= c.FreeAt {
			key, line[0], c.lines[i] = line[0], key, line[1:]
			return key, true
		}
	}
	return key, false
}

// Started records a switch-on.
func (c *Circuit[K]) Started(now time.Duration) { c.FreeAt = now + c.Stagger }
