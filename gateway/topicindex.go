package gateway

import "hash/maphash"

// topicIndex finds a unit by its command topic.
type topicIndex map[topicKey]*unit

// topicKey stands for a command topic, so that its text need not be kept. With 128 bits, no two share one.
type topicKey [2]uint64

var topicSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func keyOf(topic string) topicKey {
	return topicKey{maphash.String(topicSeeds[0], topic), maphash.String(topicSeeds[1], topic)}
}

func (x topicIndex) at(topic string) *unit { return x[keyOf(topic)] }

// claim gives a topic to a unit, unless it is taken.
func (x topicIndex) claim(topic string, u *unit) bool {
	key := keyOf(topic)
	if x[key] != nil {
		return false
	}
	x[key] = u
	return true
}

// leave frees a topic, if the unit has it.
func (x topicIndex) leave(topic string, u *unit) {
	if key := keyOf(topic); x[key] == u {
		delete(x, key)
	}
}
