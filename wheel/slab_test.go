package wheel

import "testing"

func TestNodeRetiresBeforeItsGenerationWraps(t *testing.T) {
	var s slab[int]
	oldest := s.acquire()
	*s.tag(oldest.index) = tag((retired - 1) << stateBits).with(once)
	last := s.handle(oldest.index)
	s.release(last.index)
	for range 3 {
		h := s.acquire()
		if h.index == oldest.index || s.state(oldest) != vacant || s.state(last) != vacant {
			t.Fatal("a retired node was reused")
		}
		s.release(h.index)
	}
}
