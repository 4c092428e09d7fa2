package words

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"
)

// Language is one in which the catalogue has every text.
type Language string

// The languages. Any other value reads as English.
const (
	English Language = "en"
	Chinese Language = "zh"
)

//go:embed catalog/*.toml
var files embed.FS

type entry struct {
	EN, ZH string
	names  []string // of the arguments, as EN first names them
}

func (e entry) in(language Language) string {
	if language == Chinese {
		return e.ZH
	}
	return e.EN
}

var catalogue = sync.OnceValue(func() map[Kind]entry {
	all, err := readCatalogue()
	if err != nil {
		panic(err) // the files are built in, and tested
	}
	return all
})

func readCatalogue() (map[Kind]entry, error) {
	all := map[Kind]entry{}
	names, err := fs.Glob(files, "catalog/*")
	for _, name := range names {
		var entries map[Kind]entry
		if _, err := toml.DecodeFS(files, name, &entries); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for kind, e := range entries {
			if _, taken := all[kind]; taken {
				return nil, fmt.Errorf("%s: another file has %s too", name, kind)
			}
			e.names = namesIn(e.EN)
			all[kind] = e
		}
	}
	return all, err
}

// Has says whether the catalogue has a kind.
func Has(kind Kind) bool {
	_, has := catalogue()[kind]
	return has
}

// Texts gives the unfilled texts whose kinds have a prefix, by the rest of their kind.
func Texts(language Language, prefix string) map[string]string {
	texts := map[string]string{}
	for kind, e := range catalogue() {
		if rest, ok := strings.CutPrefix(string(kind), prefix); ok {
			texts[rest] = e.in(language)
		}
	}
	return texts
}

// blank matches an argument: its name, ":q" or ":t", and the words for one and for many.
var blank = regexp.MustCompile(`\{(\w+)(?:(:[qt])|\|([^|{}]*)\|([^|{}]*))?\}`)

func namesIn(text string) (names []string) {
	for _, match := range blank.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(names, match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}

// maxQuoted keeps a sender's text from setting the length of a message.
const maxQuoted = 80

// blanksIn has the matches of blank in each text that has been filled.
var blanksIn sync.Map

// fill makes one pass, so braces in an argument stay text.
func fill(text string, language Language, args gjson.Result) string {
	blanks, known := blanksIn.Load(text)
	if !known {
		blanks, _ = blanksIn.LoadOrStore(text, blank.FindAllStringSubmatch(text, -1))
	}
	var filled strings.Builder
	for _, match := range blanks.([][]string) {
		before, rest, _ := strings.Cut(text, match[0])
		filled.WriteString(before)
		filled.WriteString(fillBlank(match, phraseAt(args.Get(match[1])).In(language), language))
		text = rest
	}
	filled.WriteString(text)
	return filled.String()
}

func fillBlank(match []string, value string, language Language) string {
	switch {
	case match[2] == ":q":
		return quote(value, language)
	case match[2] == ":t":
		return terms(value, language)
	case !strings.Contains(match[0], "|"):
		return value
	case value == "1":
		return match[3]
	}
	return match[4]
}

// termWord matches a word, with the dash of a range of days.
var termWord = regexp.MustCompile(`-?[A-Za-z_]+`)

// terms translates a text that is a term, or else each of its words that is.
func terms(text string, language Language) string {
	if term, is := catalogue()["term."+Kind(strings.ToLower(text))]; is {
		return term.in(language)
	}
	if last, ends := strings.CutPrefix(text, "-"); ends {
		return terms("-", language) + terms(last, language)
	}
	if termWord.FindString(text) == text {
		return text
	}
	return termWord.ReplaceAllStringFunc(text, func(word string) string { return terms(word, language) })
}

func quote(text string, language Language) string {
	quoted := strconv.Quote(fmt.Sprintf("%.*s", maxQuoted, text))
	if language == Chinese {
		return "“" + quoted[1:len(quoted)-1] + "”"
	}
	return quoted
}
