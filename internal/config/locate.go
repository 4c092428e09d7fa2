package config

import (
	"cmp"
	"path/filepath"
	"regexp"
)

var firstSection = regexp.MustCompile(`(?m)^[ \t]*\[`)

// Locate is Load for someone who only talks to a running gateway. A mistake
// below the first [section] must not stand between them and a heater, so it
// gives the keys above, which find the gateway, along with that mistake.
func Locate(path string) (c *Config, mistake, err error) {
	if c, mistake = Load(path); mistake == nil {
		return c, nil, nil
	}
	path, _ = filepath.Abs(cmp.Or(path, thisHost.systemFile)) // if this fails, so does the reading
	if c, err := LoadToRun(path); err == nil {
		return c, mistake, nil
	}
	text, err := readSmallFile(path)
	at := firstSection.FindStringIndex(text)
	if err != nil || at == nil {
		return nil, nil, mistake
	}
	if c, err = thisHost.parse(path, text[:at[0]], decode); err != nil {
		return nil, nil, mistake
	}
	return c, mistake, nil
}
