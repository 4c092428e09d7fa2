package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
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

func TestAGapIsMendedByReadingAgain(t *testing.T) {
	broker := mqtttest.StartMosquitto(t).URL
	gateway, reads := mqtttest.Connect(t, broker), 0
	gateway.Answer("tapwheel/g/request/get", func(m mqtttest.Received) (string, string) {
		var asked result
		_ = json.Unmarshal([]byte(m.Payload), &asked)
		data := `{"seq":10,"records":[{},{"device":"a"}]}`
		if reads++; reads > 1 {
			data = `{"seq":13,"records":[{},{"device":"a"},{"device":"b"},{"device":"missed"},{"device":"d"}]}`
		}
		return "tapwheel/g/reply", fmt.Sprintf(`{"request_id":%q,"ok":true,"data":%s}`, asked.RequestID, data)
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	l, err := dial(ctx, broker, "g", time.Hour)
	var following sync.WaitGroup
	defer following.Wait()
	defer cancel()
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "g.json")
	following.Go(func() { _ = follow(l, file) })
	reaches := func(seq int64, want string) {
		t.Helper()
		m, _ := load(file)
		for ; m.Seq < seq && ctx.Err() == nil; m, _ = load(file) {
			time.Sleep(10 * time.Millisecond)
		}
		if got := strings.Join(sortedKeys(m.Records), " "); m.Seq != seq || got != want {
			t.Fatalf("at %d the mirror has %q; want %q at %d", m.Seq, got, want, seq)
		}
	}
	reaches(10, "device/a site")
	gateway.Publish("tapwheel/g/changes", `{"seq":11,"device":"b"}`)
	reaches(11, "device/a device/b site")
	gateway.Publish("tapwheel/g/changes", `{"seq":13,"device":"d"}`)
	reaches(13, "device/a device/b device/d device/missed site")
}
