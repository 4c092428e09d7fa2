package gateway_test

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
)

// slow-write [VERB JSON]...: the requests share a commit that takes 6 seconds,
// and succeeds even on a full disk.
func init() {
	steps["slow-write"] = func(s *site, a []string) {
		for request := range slices.Chunk(a, 2) {
			s.request(api.Verb(request[0]), request[1])
		}
		batch := s.core.BeginCommit()
		s.runUntil(s.now.Wall.Add(6 * time.Second))
		must(0, s.db.Commit(batch))
		s.core.EndCommit(nil)
	}
}
