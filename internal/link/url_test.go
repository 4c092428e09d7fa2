package link

import (
	"strings"
	"testing"
)

var goodURLs = map[string]string{
	"mqtt://box":              "mqtt://box:1883",
	"MQTTS://box/":            "mqtts://box:8883",
	"ws://box":                "ws://box:80/mqtt",
	"wss://box":               "wss://box:443/mqtt",
	"wss://box:8084/":         "wss://box:8084/",
	"wss://box/a%20b":         "wss://box:443/a%20b",
	"mqtt://[fe80::1%25eth0]": "mqtt://[fe80::1%25eth0]:1883",
}

func TestParseURL(t *testing.T) {
	for text, want := range goodURLs {
		if got, err := ParseURL(text); err != nil || got.String() != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"mqtt://me:hunter2@box":   "holds a login",
		"wss://box?token=hunter2": "after ?",
		"box:1883":                "not a broker's URL",
		"https://box":             "scheme",
		"mqtt://box:0":            "port",
		"mqtts://box/mqtt":        "path",
	} {
		if _, err := ParseURL(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no secret", text, err, want)
		}
	}
}

func FuzzParseURL(f *testing.F) {
	for text := range goodURLs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := ParseURL(text)
		if err != nil {
			return
		}
		if second, err := ParseURL(first.String()); err != nil || second != first {
			t.Fatalf("%q reads as %s, and that as %s, %v", text, first, second, err)
		}
	})
}
