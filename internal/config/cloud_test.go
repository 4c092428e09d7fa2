package config

import (
	"strings"
	"testing"
	"time"
)

func TestCloudPrefix(t *testing.T) {
	resolve := func(prefix *string) (Cloud, error) {
		return cloudSection{URL: list{"mqtt://a"}, Prefix: prefix}.resolve("/config.toml")
	}
	if c, err := resolve(nil); err != nil || c.Prefix != "" || !c.Retain || c.ReadingsEvery != time.Hour {
		t.Errorf("the defaults are %+v, %v", c, err)
	}
	for _, prefix := range []string{"", "/", "a/", "a//b", "a/+", "a/#", "a b", "$aws/a", "a/{id}", "a\n", strings.Repeat("a", maxPrefixBytes+1)} {
		if _, err := resolve(&prefix); err == nil || !strings.HasPrefix(err.Error(), "prefix: ") {
			t.Errorf("%q: got %v", prefix, err)
		}
	}
}
