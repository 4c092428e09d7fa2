package devices

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// plainSpec is decoded key by key, with no regard to Extends.
type plainSpec Spec

// table is a TOML table. Only there can false or "" be told from a key left out.
type table = map[string]any

// UnmarshalTOML lays a profile over the built-in one that it extends. Its errors start with the key at fault.
func (s *Spec) UnmarshalTOML(value any) error {
	own, err := specOf(value)
	switch {
	case err != nil:
		return err
	case own.Extends == "":
		*s = own
		return nil
	}
	var file struct{ Profiles map[string]table }
	if _, err := toml.Decode(builtInText, &file); err != nil {
		return err
	}
	base := file.Profiles[own.Extends]
	if base == nil {
		return fmt.Errorf("extends: %.40q is not built in; use one of %s", own.Extends, strings.Join(slices.Sorted(maps.Keys(file.Profiles)), ", "))
	}
	delete(base, "samples") // they are of the messages that are being changed
	for _, path := range own.Without {
		if !remove(base, path) {
			return fmt.Errorf(`without: %s has no %.40q; name a key or table of it, such as "timer" or "reads.power"`, own.Extends, path)
		}
	}
	changes, _ := value.(table) // specOf has taken it as one
	overlay(base, changes)
	*s, err = specOf(base)
	s.Extends, s.Without = "", nil
	return err
}

func specOf(value any) (Spec, error) {
	var spec plainSpec
	text, err := toml.Marshal(value)
	if err == nil {
		err = toml.Unmarshal(text, &spec)
	}
	return Spec(spec), err
}

// overlay merges tables key by key, in any letter case. Any other value replaces the base's.
func overlay(base, changes table) {
	for key, value := range changes {
		if _, has := base[strings.ToLower(key)]; has {
			key = strings.ToLower(key)
		}
		under, isTable := base[key].(table)
		if over, merges := value.(table); isTable && merges {
			overlay(under, over)
		} else {
			base[key] = value
		}
	}
}

func remove(from table, path string) (found bool) {
	key, rest, deeper := strings.Cut(path, ".")
	if deeper {
		inner, _ := from[key].(table)
		return remove(inner, rest)
	}
	_, found = from[key]
	delete(from, key)
	return found
}
