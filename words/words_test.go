package words

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestEveryTextIsInBothLanguagesWithTheSameArguments(t *testing.T) {
	all, err := readCatalogue()
	if err != nil {
		t.Fatal(err)
	}
	for kind, e := range all {
		if e.EN == "" || (e.ZH == "" && strings.TrimSpace(e.EN) != "") {
			t.Errorf("%s lacks a language", kind)
		}
		if en, zh := slices.Sorted(slices.Values(e.names)), slices.Sorted(slices.Values(namesIn(e.ZH))); !slices.Equal(en, zh) {
			t.Errorf("%s has the arguments %v in English and %v in Chinese", kind, en, zh)
		}
	}
}

// A call passes a kind if it is words.Say, or a function of the same package
// whose last parameters are a Kind and its arguments.
func TestEveryKindInTheSourceExistsAndGetsItsArguments(t *testing.T) {
	positions := token.NewFileSet()
	sources, kindAt := map[string]*ast.File{}, map[string]int{}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			sources[path], err = parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	scoped := func(path, name string) string {
		if ast.IsExported(name) {
			return name
		}
		return filepath.Dir(path) + " " + name
	}
	for path, file := range sources {
		for node := range ast.Preorder(file) {
			if f, ok := node.(*ast.FuncDecl); ok && takesKind(f.Type.Params) {
				kindAt[scoped(path, f.Name.Name)] = f.Type.Params.NumFields() - 2
			}
		}
	}
	checked := 0
	for path, file := range sources {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			at, says := kindAt[scoped(path, lastName(call.Fun))]
			if !says || at >= len(call.Args) {
				continue
			}
			if literal, ok := call.Args[at].(*ast.BasicLit); ok {
				kind, _ := strconv.Unquote(literal.Value)
				e, known := catalogue()[Kind(kind)]
				if given := len(call.Args) - at - 1; !known || (given != len(e.names) && !call.Ellipsis.IsValid()) {
					t.Errorf("%s: %q gets %d arguments; in the catalogue: %v, with %v", positions.Position(call.Pos()), kind, given, known, e.names)
				}
				checked++
			}
		}
	}
	if checked == 0 {
		t.Error("no call was found")
	}
}

func takesKind(parameters *ast.FieldList) bool {
	n := len(parameters.List)
	if n < 2 {
		return false
	}
	_, variadic := parameters.List[n-1].Type.(*ast.Ellipsis)
	return variadic && lastName(parameters.List[n-2].Type) == "Kind"
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

func TestAPhraseSurvivesStorageInEveryLanguage(t *testing.T) {
	said := Say("list.colon", errors.New(`{second} <b>"`), Join("list.comma", []any{1, Phrase{}, "b", Say("list.or", "c", "d")}))
	stored, err := json.Marshal(said)
	var loaded Phrase
	if err = errors.Join(err, json.Unmarshal(stored, &loaded)); err != nil || loaded != said {
		t.Fatalf("%s came back as %#v: %v", stored, loaded, err)
	}
	for language, want := range map[Language]string{English: `{second} <b>": 1, b, c or d`, Chinese: `{second} <b>"：1、b、c或d`} {
		if got := loaded.In(language); got != want {
			t.Errorf("%s: got %s, want %s", language, got, want)
		}
	}
	if err := json.Unmarshal([]byte(`"an old note"`), &loaded); err != nil || loaded.In(Chinese) != "an old note" {
		t.Errorf("stored text came back as %q: %v", loaded, err)
	}
}

func TestQuotesAndPlurals(t *testing.T) {
	args := gjson.Parse(`{"a":"x\ny","one":"1","two":"2"}`)
	if got, want := fill("{a:q} {one} {one|day|days} {two|day|days}", English, args), `"x\ny" 1 day days`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := fill("{a:q}", Chinese, args), `“x\ny”`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
