package wheel

import "testing"

func TestNodeRetiresBeforeItsGenerationWraps(t *testing.T) {
	var s slab[int]
	worn, n := s.acquire()
	oldest := Handle{worn, n.generation}
	n.generation = retired - 1
	s.release(worn, n)
	for range 3 {
		i, n := s.acquire()
		if i == worn || s.find(oldest) != nil {
			t.Fatal("a retired node was reused")
		}
		s.release(i, n)
	}
}
