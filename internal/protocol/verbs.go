package protocol

import (
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
)

// Verbs lists those that a request may have, in order.
func Verbs() []api.Verb { return slices.Sorted(maps.Keys(verbs)) }
