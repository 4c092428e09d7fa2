package console

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/gateway"
)

func wordsOf(t *testing.T, language string) (words map[string]string) {
	t.Helper()
	if err := json.Unmarshal(must(files.ReadFile("static/shared/"+language+".json")), &words); err != nil {
		t.Fatal(err)
	}
	return words
}

func TestBothLanguagesHaveEveryPhraseWithTheSameBlanks(t *testing.T) {
	blanks := func(language string) map[string][]string {
		all := map[string][]string{}
		for key, phrase := range wordsOf(t, language) {
			all[key] = slices.Sorted(slices.Values(regexp.MustCompile(`\{\w+\}`).FindAllString(phrase, -1)))
		}
		return all
	}
	if diff := cmp.Diff(blanks("en"), blanks("zh")); diff != "" {
		t.Errorf("-en +zh:\n%s", diff)
	}
}

func TestEveryPhraseThatIsAskedForExists(t *testing.T) {
	var keys []string
	for _, kind := range gateway.AlertKinds {
		keys = append(keys, "kind."+string(kind), "alert."+string(kind), "alert."+string(kind)+".remedy")
	}
	for name := range filters {
		keys = append(keys, "filter."+string(name))
	}
	// A key is what t is called with, or any quoted name with a dot that starts as some key does.
	words, prefixes := wordsOf(t, "en"), map[string]bool{}
	for key := range words {
		prefixes[regexp.MustCompile(`^\w+`).FindString(key)] = true
	}
	quoted := regexp.MustCompile(`\bt\("([^"]+)"|"((\w+)\.\w+)"`)
	for _, name := range slices.Concat(must(fs.Glob(files, "static/*.js")), must(fs.Glob(files, "static/shared/*.js"))) {
		for _, match := range quoted.FindAllStringSubmatch(string(must(files.ReadFile(name))), -1) {
			if match[1] != "" || prefixes[match[3]] {
				keys = append(keys, match[1]+match[2])
			}
		}
	}
	for _, key := range keys {
		if words[key] == "" {
			t.Errorf("there are no words for %q", key)
		}
	}
}
