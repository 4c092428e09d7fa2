package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// SystemFile is the installed service's configuration.
func SystemFile() string { return thisHost.systemFile }

// Draft is a configuration that is being edited. Its comments and layout are kept.
type Draft struct {
	path       string
	newline    string
	statements []statement
	// meaning is what the text must say, which guards against a layout that an edit misreads.
	meaning map[string]any
}

// statement is a header, a key with its value, or a line that says nothing.
type statement struct {
	text   string
	table  toml.Key
	key    toml.Key // in full; nil for a comment or a blank
	header bool
}

// NewDraft starts from the text of the file at an absolute path.
func NewDraft(path, text string) (*Draft, error) {
	d := &Draft{path: path, newline: "\n", meaning: map[string]any{}}
	if _, err := toml.Decode(text, &d.meaning); err != nil {
		return nil, fmt.Errorf("%s: %w", path, syntaxError(err))
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	var next statement
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		next.text += strings.TrimRight(line, "\r\n") + d.newline
		parsed, err := toml.Decode(next.text, new(map[string]any))
		if err != nil {
			continue // the value goes on
		}
		switch keys := parsed.Keys(); {
		case len(keys) == 0:
		case strings.HasPrefix(strings.TrimSpace(next.text), "["):
			next.table, next.key, next.header = keys[0], keys[0], true
		default:
			next.key = slices.Concat(next.table, slices.MinFunc(keys, func(a, b toml.Key) int { return len(a) - len(b) }))
		}
		d.statements, next = append(d.statements, next), statement{table: next.table}
	}
	return d, nil
}

// Get gives the value that is written for a key, or nil.
func (d *Draft) Get(key ...string) (value any) {
	value = d.meaning
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

// Set writes a string or a boolean: in place, or under the comment that shows the key, or at the top of its section.
func (d *Draft) Set(value any, key ...string) {
	if d.Get(key...) == value {
		return
	}
	table, name := toml.Key(key[:len(key)-1]), key[len(key)-1]
	d.tableAt(table)[name] = value
	line := func(within toml.Key) statement {
		written, _ := toml.Marshal(map[string]any{"k": value}) // fails for no string or boolean
		return statement{text: toml.Key(key[len(within):]).String() + strings.TrimSpace(string(written))[1:] + d.newline, table: within, key: key}
	}
	if at := slices.IndexFunc(d.statements, func(s statement) bool { return slices.Equal(s.key, key) }); at >= 0 {
		d.statements[at] = line(d.statements[at].table)
		return
	}
	at := slices.IndexFunc(d.statements, func(s statement) bool {
		return slices.Equal(s.table, table) && strings.HasPrefix(s.text, "#"+name+" =")
	})
	if at < 0 {
		at = slices.IndexFunc(d.statements, func(s statement) bool { return s.header && slices.Equal(s.key, table) })
	}
	if at < 0 && len(table) > 0 {
		at = len(d.statements)
		d.statements = append(d.statements, statement{text: d.newline + "[" + table.String() + "]" + d.newline, table: table, key: table, header: true})
	}
	d.statements = slices.Insert(d.statements, at+1, line(table))
}

// Remove deletes a key, or a section with all that is under it.
func (d *Draft) Remove(key ...string) {
	if d.Get(key...) == nil {
		return
	}
	delete(d.tableAt(key[:len(key)-1]), key[len(key)-1])
	d.statements = slices.DeleteFunc(d.statements, func(s statement) bool {
		return len(s.key) >= len(key) && slices.Equal(s.key[:len(key)], key)
	})
}

func (d *Draft) tableAt(key []string) map[string]any {
	table := d.meaning
	for _, name := range key {
		inner, ok := table[name].(map[string]any)
		if !ok {
			inner = map[string]any{}
			table[name] = inner
		}
		table = inner
	}
	return table
}

// Check gives the text as it now is, and what Load would make of it.
func (d *Draft) Check() (text string, c *Config, err error) {
	var all strings.Builder
	for _, s := range d.statements {
		all.WriteString(s.text)
	}
	text = all.String()
	said := map[string]any{}
	if _, err = toml.Decode(text, &said); err != nil || !reflect.DeepEqual(withoutEmptyTables(said), withoutEmptyTables(d.meaning)) {
		return "", nil, errors.New(d.path + " cannot be edited as it is laid out; give each section a [header] of its own, with one key a line")
	}
	c, err = thisHost.parse(d.path, text, decode)
	return text, c, err
}

func withoutEmptyTables(table map[string]any) map[string]any {
	kept := map[string]any{}
	for name, value := range table {
		if inner, isTable := value.(map[string]any); !isTable {
			kept[name] = value
		} else if inner = withoutEmptyTables(inner); len(inner) > 0 {
			kept[name] = inner
		}
	}
	return kept
}
