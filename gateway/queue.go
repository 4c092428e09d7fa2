package gateway

type queueMark uint8

const (
	inCommands queueMark = 1 << iota
	inRetries
	inStatuses
	inRepeats
	inUnsaved
	inChores
	inTimed
	inAsks
)

// unitQueue holds units in order, each once. It holds no payloads, so nothing
// in it can go stale.
type unitQueue struct {
	units []*unit
	mark  queueMark
}

func (q *unitQueue) empty() bool { return len(q.units) == 0 }

func (q *unitQueue) push(u *unit) {
	if u.queues&q.mark == 0 {
		u.queues |= q.mark
		q.units = append(q.units, u)
	}
}

// pop returns nil when the queue is empty.
func (q *unitQueue) pop() *unit {
	for len(q.units) > 0 {
		u := q.units[0]
		q.units[0] = nil
		q.units = q.units[1:]
		u.queues &^= q.mark
		if !u.gone {
			return u
		}
	}
	return nil
}
