package devices

import "time"

const (
	// freeUpsets may come at once, and one more in each upsetEvery.
	freeUpsets = 10
	upsetEvery = 5 * time.Minute
	// chatterCalm is how long after its last upset a device still chatters.
	chatterCalm = 10 * time.Minute
)

// Chatter tells a fault from the odd press or lost connection, by how often
// such upsets come. The zero value has seen none.
type Chatter struct {
	paidAt time.Duration // when the upsets so far will have been waited out
	calmAt time.Duration
}

// Upset counts one.
func (c *Chatter) Upset(now time.Duration) {
	limit := now + freeUpsets*upsetEvery
	due := max(now, c.paidAt) + upsetEvery
	if due > limit || now < c.calmAt {
		c.calmAt = now + chatterCalm
	}
	c.paidAt = min(due, limit)
}

// CalmAt is when the chatter ends; 0 if there has been none.
func (c *Chatter) CalmAt() time.Duration { return c.calmAt }

// Chattering says the device keeps switching, or losing its connection, by itself.
func (r *Relay) Chattering(now time.Duration) bool {
	return r.trouble != nil && now < max(r.trouble.flips.calmAt, r.trouble.drops.calmAt)
}
