package refusals

import (
	"fmt"
	"testing"
	"time"
)

func TestARefusalLastsUntilItsClientIsLetInOrGivesUp(t *testing.T) {
	var log Log
	now := time.Now()
	for _, step := range []struct{ line, want string }{
		{"1798761600: Client DVES_A1 disconnected, not authorised.", "DVES_A1"},
		{"Client plug b [192.0.2.7:5000] disconnected: not authorised.", "DVES_A1, plug b"},
		{"1798761600: Client plug b disconnected.", "DVES_A1, plug b"},
		{"1798761600: New client connected from 192.0.2.7:5000 as DVES_A1 (p2, c1, k30, u'plugs').", "plug b"},
		{"1798761600: New connection from 192.0.2.8:5001 on port 1883.", "plug b"},
		{"1798761600: Client <unknown> disconnected, not authorised.", "192.0.2.8, plug b"},
		{"1798761600: New client connected from 192.0.2.8:5002 as c (p2, c1, k30, u'plugs').", "plug b"},
	} {
		log.ReadMosquitto(now, []byte(step.line))
		if got := fmt.Sprint(log.Cause(now)); got != step.want {
			t.Errorf("after %q: %q, want %q", step.line, got, step.want)
		}
	}
	if cause := log.Cause(now.Add(lasts + time.Second)); cause != nil {
		t.Errorf("still %v", cause)
	}
	for i := range 2 * maxClients {
		log.Note(now, fmt.Sprintf("%03d\n", i), false)
	}
	if got, want := fmt.Sprint(log.Cause(now)), `000\n, 001\n, 002\n and 97 more`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANamedRefusalReplacesOneThatHadNoName(t *testing.T) {
	var log Log
	now := time.Now()
	for _, line := range []string{
		"Client <unknown> disconnected, not authorised.", // it connected before the gateway had subscribed
		"New connection from 10.0.0.7:5001 on port 1883.",
		"Client <unknown> disconnected, not authorised.",
	} {
		log.ReadMosquitto(now, []byte(line))
	}
	if cause := log.Cause(now); cause == nil || cause.Error() != "10.0.0.7" {
		t.Errorf("got %v, want 10.0.0.7", cause)
	}
	log.ReadMosquitto(now, []byte("New client connected from 10.0.0.7:5002 as DVES_A1 (p2, c1, k30)."))
	if cause := log.Cause(now); cause != nil {
		t.Errorf("%v is still refused", cause)
	}
}
