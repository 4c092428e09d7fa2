package devices

import (
	"slices"
	"strings"
)

// Aliases relates the names that stand for one relay.
type Aliases struct {
	sets [][]pattern // the patterns of one set name one relay, for any device's topic
}

// Of lists a name's aliases.
func (a Aliases) Of(name string) (others []string) {
	for _, set := range a.sets {
		for _, p := range set {
			topic, ok := p.match(name)
			for i := 0; ok && i < len(set); i++ {
				if other := set[i].fill(topic); other != name && !slices.Contains(others, other) {
					others = append(others, other)
				}
			}
		}
	}
	return others
}

// add takes names in which a wildcard stands for the device's topic.
func (a *Aliases) add(names []string) {
	slices.Sort(names)
	var set []pattern
	for _, name := range slices.Compact(names) {
		before, after, _ := strings.Cut(name, "+")
		set = append(set, pattern{before: before, after: after, variable: varTopic})
	}
	if len(set) > 1 {
		a.sets = append(a.sets, set)
	}
}

// Edition is a profile as one configuration had it.
type Edition struct {
	Prefix string `json:"prefix"`
	Spec   Spec   `json:"spec"`
}

// Relate makes aliases of all that the editions of a profile call each relay: its plug,
// and the topic that names it. With gone, so is its name for when there is no profile.
func (a *Aliases) Relate(name ProfileName, editions []Edition, gone bool) {
	names := make([][]string, MaxChannel+1)
	for _, e := range editions {
		for _, at := range e.Spec.addresses() {
			own := append(names[at.Channel], e.Spec.Plug(e.Prefix, at))
			// Where the payload names the relay, all share the first one's topic.
			if topic := e.Spec.Destination(e.Prefix, at); at.Channel <= 1 || topic != e.Spec.Destination(e.Prefix, Address{Topic: at.Topic, Channel: 1}) {
				own = append(own, topic)
			}
			if gone {
				own = append(own, Address{Profile: name, Topic: at.Topic, Channel: at.Channel}.Unreachable())
			}
			names[at.Channel] = own
		}
	}
	for _, set := range names {
		a.add(set)
	}
}
