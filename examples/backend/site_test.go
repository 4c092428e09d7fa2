package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The program as a whole is tested with a real gateway, in internal/e2e.

func exampleFleet(t *testing.T) (fleet, *site) {
	wanted, err := readWanted("wanted.json")
	if err != nil {
		t.Fatal(err)
	}
	s := newSite("site-1", wanted["site-1"], 1, time.Second)
	return fleet{s.id: s}, s
}

func answer(f fleet, r *request, keys string) {
	f.receive("tapwheel/site-1/reply", []byte(`{"request_id":"`+r.ID+`",`+keys+`}`))
}

func TestResendsUntilAnswered(t *testing.T) {
	f, s := exampleFleet(t)
	now := time.Now()
	answer(f, s.due(now), `"ok":true,"page":1,"pages":1,"revisions":[]`)
	first := s.due(now)
	sent, _ := json.Marshal(first)
	if !strings.Contains(string(sent), `"items":[{"device":"lobby-1"`) || s.due(now.Add(999*time.Millisecond)) != nil {
		t.Fatalf("sent %s, or sent it again too soon", sent)
	}
	answer(f, &request{ID: "another"}, `"ok":true`)
	answer(f, first, `"ok":false,"error":{"code":"unavailable"}`)
	if again, _ := json.Marshal(s.due(now.Add(time.Second))); string(again) != string(sent) {
		t.Fatalf("sent %s, and then %s", sent, again)
	}
	if err := f.outcome(); err == nil || err.Error() != "site-1: no answer to schedule" {
		t.Errorf("while unanswered, the outcome is %v", err)
	}
	answer(f, first, `"ok":true`)
	answer(f, s.due(now), `"ok":false,"error":{"code":"invalid","field":"items[0].windows"}`)
	if err := f.outcome(); !f.finished() || err == nil || !strings.Contains(err.Error(), "items[0].windows") {
		t.Errorf("after a refusal, the outcome is %v", err)
	}
}

func TestJudgesOnlyAWholeSync(t *testing.T) {
	f, s := exampleFleet(t)
	sync := s.due(time.Now())
	for range 2 {
		answer(f, sync, `"ok":true,"page":2,"pages":2,"revisions":[{"verb":"schedule","device":"lobby-1","revision":7},{"verb":"device","device":"lobby-1","revision":9}]`)
	}
	if s.request != sync {
		t.Fatal("it went on without the first page")
	}
	answer(f, sync, `"ok":true,"page":1,"pages":2,"revisions":[{"verb":"schedule","group":"hall","revision":2}]`)
	if !f.finished() || f.outcome() != nil {
		t.Fatalf("it has not converged: %v", f.outcome())
	}
}

func TestRefusesABadFile(t *testing.T) {
	for text, words := range map[string]string{
		`{}`:                     "names no gateway",
		`{"a/#":[]}`:             "not a gateway's id",
		`{"a":[{"device":"d"}]}`: "a[0]: needs a revision",
		`{"a":[{"device":"d","revision":1},{"device":"d","revision":2}]}`: "a[1]",
	} {
		path := filepath.Join(t.TempDir(), "wanted.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readWanted(path); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %q", text, err, words)
		}
	}
}
