package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
)

// leaders keeps the first so many of the devices that it is offered, which spares sorting the rest.
type leaders struct {
	room int
	kept []*api.Summary
	last *api.Summary // that can be among them; nil until the room has been filled
}

func (l *leaders) offer(g *api.Summary) {
	if l.last != nil && byGroupThenID(g, l.last) > 0 {
		return
	}
	if l.kept = append(l.kept, new(*g)); len(l.kept) == 2*l.room {
		l.last = l.inOrder()[l.room-1]
	}
}

func (l *leaders) inOrder() []*api.Summary {
	slices.SortFunc(l.kept, byGroupThenID)
	l.kept = l.kept[:min(len(l.kept), l.room)]
	return l.kept
}

// byGroupThenID puts the devices that have no group last.
func byGroupThenID(a, b *api.Summary) int {
	switch {
	case a.Group == b.Group:
		return natural(a.Device, b.Device)
	case a.Group == "" || b.Group == "":
		return cmp.Compare(b.Group, a.Group)
	}
	return natural(a.Group, b.Group)
}

// natural puts room-2 before room-10. Only equal names tie.
func natural[T ~string](first, second T) int {
	a, b := string(first), string(second)
	for a != "" && b != "" {
		i, j := leadingDigits(a), leadingDigits(b)
		order := cmp.Compare(a[0], b[0])
		if i > 0 && j > 0 {
			m, n := strings.TrimLeft(a[:i], "0"), strings.TrimLeft(b[:j], "0")
			order = cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n))
		}
		if order != 0 {
			return order
		}
		a, b = a[max(i, 1):], b[max(j, 1):]
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(first, second))
}

func leadingDigits(text string) (n int) {
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}
