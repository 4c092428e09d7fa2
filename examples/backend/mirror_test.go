package main

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"time"
)

func recordOf(t *testing.T, text string) (r record) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPartsCountOnlyWhenAllHaveCome(t *testing.T) {
	m := mirror{Records: map[string]record{}}
	first, second := `{"calendar":"c","part":1,"parts":2,"dates":{"days":[1]}}`, `{"calendar":"c","part":2,"parts":2,"dates":{"days":[2]}}`
	if err := m.put(recordOf(t, second)); !errors.Is(err, errPart) {
		t.Errorf("a second part alone gave %v", err)
	}
	if err := m.put(recordOf(t, first)); err != nil || len(m.Records) != 0 {
		t.Errorf("a first part gave %v and %v", err, m.Records)
	}
	if err := m.put(recordOf(t, second)); err != nil || string(m.Records["calendar/c"].Dates["days"]) != "[1,2]" {
		t.Errorf("both gave %v and %v", err, m.Records)
	}
}

func TestRebuildKeepsOffWhatWasKeptOff(t *testing.T) {
	now := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	for keys, want := range map[string][]string{
		`"fault":{"cause":"overtemp"}`: {"lock"},
		`"hold":{"state":"off"}`:       {"lock"},
		`"hold":{"state":"on"}`:        nil,
		`"overrides":[{"state":"on","until":"2026-09-02T00:00:00Z"},{"state":"off","until":"2026-08-02T00:00:00Z"},{"state":"off","until":"2026-09-02T00:00:00Z"}]`: {"override"},
	} {
		var got []string
		recordOf(t, `{"device":"a",`+keys+`}`).requests(now, func(verb string, _ any) { got = append(got, verb) })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", keys, got, want)
		}
	}
}
