package web

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/internal/protocol"
)

func readDocument(t *testing.T, name string, into any) []byte {
	text, err := os.ReadFile("../../docs/" + name)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestOpenAPIAgreesWithTheRoutesAndTheSchema(t *testing.T) {
	var description struct {
		Paths map[string]map[string]json.RawMessage
	}
	var schema struct {
		Defs map[string]any `json:"$defs"`
	}
	text := readDocument(t, "openapi.json", &description)
	readDocument(t, "messages.schema.json", &schema)

	var described []string
	for path, methods := range description.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	served := []string{"GET /healthz", "GET /metrics"}
	for _, route := range newCaller(t).service.Routes() {
		switch path, takesVerb := strings.CutSuffix(route.Pattern, "{verb}"); {
		case takesVerb:
			for _, verb := range append(protocol.Verbs(), protocol.Reads()...) {
				served = append(served, path+string(verb))
				body := description.Paths["/api/v1/"+string(verb)]["post"]
				if !strings.Contains(string(body), string(verb)+`_request"`) {
					t.Errorf("%s does not take its own request", verb)
				}
			}
		case !strings.Contains(path, " /console/"): // those are for the page of the same release
			served = append(served, path)
		}
	}
	slices.Sort(served)
	slices.Sort(described)
	if diff := cmp.Diff(served, described); diff != "" {
		t.Errorf("-served +described:\n%s", diff)
	}
	for _, match := range regexp.MustCompile(`"messages\.schema\.json#/\$defs/(\w+)"`).FindAllSubmatch(text, -1) {
		if schema.Defs[string(match[1])] == nil {
			t.Errorf("the schema has no %s", match[1])
		}
	}
}
