package devices

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestBackoffDoublesUpToItsCap(t *testing.T) {
	policy := &Policy{RetryFirst: 2 * time.Second, RetryMax: 5 * time.Minute}
	var r Relay
	r.Want(0, On, time.Time{})
	var waits []int
	for now := time.Duration(0); len(waits) < 100; {
		r.Sent(now, policy)
		next, _ := r.NextTry()
		waits, now = append(waits, int((next-now).Seconds())), next
	}
	want := append([]int{2, 4, 8, 16, 32, 64, 128, 256}, slices.Repeat([]int{300}, 92)...)
	if !slices.Equal(waits, want) {
		t.Errorf("got %v, want %v", waits, want)
	}
}

func TestCheckName(t *testing.T) {
	for name, ok := range map[string]bool{
		"lobby-1": true, "AA:BB.c_d": true, "大厅一号": true, "पानी": true, strings.Repeat("水", 64): true,
		"": false, "a/b": false, "a+": false, "#": false, "a b": false, "a\x00": false, "\xff": false, `a"`: false,
		strings.Repeat("a", 65): false,
	} {
		if err := CheckName(name); (err == nil) != ok {
			t.Errorf("CheckName(%q) = %v, want accepted: %v", name, err, ok)
		}
	}
}
