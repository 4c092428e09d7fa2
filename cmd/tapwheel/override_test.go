package main

import (
	"testing"
	"time"
)

func TestParseWhen(t *testing.T) {
	monday := time.Date(2026, 9, 7, 9, 30, 0, 0, time.FixedZone("", 8*3600))
	for text, want := range map[string]string{
		"18:00":                "2026-09-07T18:00:00+08:00",
		"7:30 AM":              "2026-09-08T07:30:00+08:00",
		"24:00":                "2026-09-08T00:00:00+08:00",
		"Monday":               "2026-09-14T00:00:00+08:00",
		"mon 10:00":            "2026-09-07T10:00:00+08:00",
		"周五 6:00 PM":           "2026-09-11T18:00:00+08:00",
		"2026-10-08":           "2026-10-08T00:00:00+08:00",
		"2026/10/8 07:00":      "2026-10-08T07:00:00+08:00",
		"2026-10-08T00:00:00Z": "2026-10-08T08:00:00+08:00",
		"soon":                 "",
		"mon soon":             "",
		"":                     "",
	} {
		at, err := parseWhen(text, monday)
		if got := at.Format(time.RFC3339); (err != nil) != (want == "") || (err == nil && got != want) {
			t.Errorf("%q: got %s and %v, want %q", text, got, err, want)
		}
	}
}
