package setup

import (
	"slices"
	"strings"
)

// intersect gives the filter that matches the topics which both a and b match, if there are any.
func intersect(a, b string) (both string, ok bool) {
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	var levels []string
	for i := 0; ; i++ {
		switch {
		case i < len(as) && as[i] == "#":
			return strings.Join(append(levels, bs[i:]...), "/"), true
		case i < len(bs) && bs[i] == "#":
			return strings.Join(append(levels, as[i:]...), "/"), true
		case i == len(as) || i == len(bs):
			return strings.Join(levels, "/"), len(as) == len(bs)
		case as[i] == "+":
			levels = append(levels, bs[i])
		case bs[i] == "+" || as[i] == bs[i]:
			levels = append(levels, as[i])
		default:
			return "", false
		}
	}
}

// covers says that wide matches all that narrow does.
func covers(wide, narrow string) bool {
	for wide != "#" {
		w, wideRest, wideGoesOn := strings.Cut(wide, "/")
		n, narrowRest, narrowGoesOn := strings.Cut(narrow, "/")
		if n == "#" || (w != "+" && w != n) {
			return false
		}
		if !wideGoesOn || !narrowGoesOn {
			return wideGoesOn == narrowGoesOn || wideRest == "#"
		}
		wide, narrow = wideRest, narrowRest
	}
	return true
}

func coversAny(wide string, filters []string) bool {
	return slices.ContainsFunc(filters, func(narrow string) bool { return covers(wide, narrow) })
}

// intersections gives what a filter shares with each of some others.
func intersections(filter string, others []string) (shared []string) {
	for _, other := range others {
		if both, ok := intersect(filter, other); ok {
			shared = append(shared, both)
		}
	}
	return shared
}

// fewest sorts filters, and leaves out each that another covers.
func fewest(filters []string) []string {
	filters = slices.Compact(slices.Sorted(slices.Values(filters)))
	return slices.DeleteFunc(slices.Clone(filters), func(narrow string) bool {
		return slices.ContainsFunc(filters, func(wide string) bool { return wide != narrow && covers(wide, narrow) })
	})
}
