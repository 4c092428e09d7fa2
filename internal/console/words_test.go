package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/words"
)

func TestEveryPhraseThatIsAskedForExists(t *testing.T) {
	var keys []string
	for _, f := range filters {
		keys = append(keys, "filter."+string(f.name))
	}
	// A key is what t is called with, or any quoted name with a dot that starts as some key does.
	texts, prefixes := words.Texts(words.English, "console."), map[string]bool{}
	for key := range texts {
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
		if texts[key] == "" {
			t.Errorf("there are no words for %q", key)
		}
	}
}

func TestLabelsAndRefusalsComeInThePagesLanguage(t *testing.T) {
	f := start(t)
	f.mux.Handle("GET /signin/", SignInRoutes()["GET /signin/"])
	for _, c := range []struct{ language, path, want string }{
		{"zh", "/signin/words.json", `"save":"保存"`},
		{"", "/signin/words.json", `"save":"Save"`},
		{"zh", "/console/overview?show=x", "没有筛选条件“x”"},
		{"", "/console/overview?show=x", `there is no filter \"x\"`},
	} {
		request, response := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		request.Header.Set("Accept-Language", "zh")
		request.Header.Set("Tapwheel-Language", c.language)
		f.mux.ServeHTTP(response, request)
		if !strings.Contains(response.Body.String(), c.want) {
			t.Errorf("%s in %q lacks %s: %.200s", c.path, c.language, c.want, response.Body)
		}
	}
}
