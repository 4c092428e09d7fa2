package devices

import (
	"maps"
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

// Usual gives the one name that stands for a name and its aliases.
func (a Aliases) Usual(name string) string {
	for _, set := range a.sets {
		for i := 1; i < len(set); i++ {
			if topic, ok := set[i].match(name); ok {
				return set[0].fill(topic)
			}
		}
	}
	return name
}

// add takes names in which a wildcard stands for the device's topic, the usual one first.
func (a *Aliases) add(names []string) {
	var set []pattern
	for _, name := range names {
		before, after, _ := strings.Cut(name, "+")
		if p := (pattern{before: before, after: after, variable: varTopic}); !slices.Contains(set, p) {
			set = append(set, p)
		}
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

// Relate makes aliases of all that the editions of a profile call each relay.
// With gone, so is its name for when there is no profile.
func (a *Aliases) Relate(name ProfileName, editions []Edition, gone bool) {
	names := make([][]string, MaxChannel+1)
	for _, e := range editions {
		for _, at := range e.Spec.addresses() {
			own := append(names[at.Channel], e.Spec.Plug(e.Prefix, at))
			if at.Channel > 1 {
				own = append(own, e.Spec.numbered(e.Prefix, at))
			} else if at.Channel == 1 && e.Spec.addsNumber() {
				own = append(own, e.Spec.Destination(e.Prefix, at))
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

// TwinsOf relates the names that each relay has under one configuration.
func TwinsOf(editions map[ProfileName]Edition) (twins Aliases) {
	for _, name := range slices.Sorted(maps.Keys(editions)) {
		twins.Relate(name, []Edition{editions[name]}, false)
	}
	return twins
}

// Twins is [TwinsOf] for configured profiles.
func (p Profiles) Twins() Aliases {
	editions := map[ProfileName]Edition{}
	for name, profile := range p {
		editions[name] = Edition{profile.prefix, profile.Spec}
	}
	return TwinsOf(editions)
}
