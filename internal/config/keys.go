package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/tapwheel/tapwheel/devices"
)

// list is a list of strings. One string alone is a list of one.
type list = devices.Words

// key is a place in the file, as a field of the type file describes it.
type key struct {
	path   toml.Key
	holds  reflect.Type
	sample string
}

var rootKey = key{holds: reflect.TypeFor[file]()}

func (k key) name() string { return k.path[len(k.path)-1] }

func (k key) isTable() bool { return k.holds.Kind() == reflect.Struct || k.isFamily() }

// isFamily reports whether the keys below k are names of the user's choice.
func (k key) isFamily() bool { return k.holds.Kind() == reflect.Map }

func (k key) below(name string, holds reflect.Type, sample string) key {
	if holds.Kind() == reflect.Pointer {
		holds = holds.Elem()
	}
	return key{append(slices.Clone(k.path), name), holds, sample}
}

func (k key) children() (children []key) {
	if k.isFamily() {
		return []key{k.below("NAME", k.holds.Elem(), k.sample)}
	}
	if !k.isTable() {
		return nil
	}
	for _, field := range reflect.VisibleFields(k.holds) {
		if name := field.Tag.Get("toml"); name != "" {
			children = append(children, k.below(name, field.Type, field.Tag.Get("example")))
		}
	}
	return children
}

// find matches keys in any letter case, as the decoder does.
func (k key) find(path []string) (key, bool) {
	if len(path) == 0 {
		return k, true
	}
	if k.isFamily() {
		return k.below(path[0], k.holds.Elem(), k.sample).find(path[1:])
	}
	for _, child := range k.children() {
		if strings.EqualFold(child.name(), path[0]) {
			return child.find(path[1:])
		}
	}
	return key{}, false
}

func (k key) example() string {
	switch {
	case k.isFamily():
		return "[" + k.path.String() + ".NAME]"
	case k.isTable():
		return "[" + k.path.String() + "]"
	}
	return k.name() + " = " + strings.ReplaceAll(k.sample, "'", `"`)
}

// check refuses what the decoder would ignore, settle at random, or describe
// in terms of Go types.
func (k key) check(value any) error {
	if !k.fits(value) {
		return fmt.Errorf("%.80s: is the wrong kind of value; write it like %.120s", k.path, k.example())
	}
	table, _ := value.(map[string]any)
	seen := map[string]bool{}
	for _, name := range sortedKeys(table) {
		child, known := k.find([]string{name})
		if !known {
			return fmt.Errorf("%.80s: unknown key; %s", append(slices.Clone(k.path), name), k.adviceOn(strings.ToLower(name)))
		}
		if seen[child.name()] {
			return fmt.Errorf("%.80s: appears twice; keep one", child.path)
		}
		seen[child.name()] = true
		if err := child.check(table[name]); err != nil {
			return err
		}
	}
	return nil
}

func (k key) fits(value any) bool {
	switch k.holds.Kind() {
	case reflect.Struct, reflect.Map:
		return is[map[string]any](value)
	case reflect.Slice:
		items, isList := value.([]any)
		return is[string](value) || isList && !slices.ContainsFunc(items, func(item any) bool { return !is[string](item) })
	case reflect.Float64:
		return is[float64](value) || is[int64](value)
	default:
		return reflect.TypeOf(value) == k.holds
	}
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// adviceOn says what to do with a key that the table k does not have.
func (k key) adviceOn(name string) string {
	if name == "password" {
		if _, isLogin := k.find([]string{"password_hash"}); isLogin {
			return `set password_hash, which "tapwheel password" makes`
		}
		return "put the password in a file of its own, and name that in password_file"
	}
	if _, ok := rootKey.find([]string{name}); ok {
		return "move it above the first [section]"
	}
	if homes := rootKey.tablesWith(name); len(homes) > 0 {
		return "move it under " + strings.Join(homes, " or ")
	}
	var siblings []string
	for _, child := range k.children() {
		siblings = append(siblings, child.name())
	}
	return "the keys here are " + strings.Join(siblings, ", ")
}

func (k key) tablesWith(name string) (tables []string) {
	for _, child := range k.children() {
		if child.name() == name {
			tables = append(tables, k.example())
		}
		tables = append(tables, child.tablesWith(name)...)
	}
	return tables
}
