package service

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/words"
)

func TestAStreamIsWholeRefusedOrBroken(t *testing.T) {
	lost := errors.New("lost")
	for _, c := range []struct {
		parts [][]int
		fails error
		want  string
	}{
		{[][]int{{}, {1, 2}, {}, {3}}, nil, "200 OK [1,2,3]"},
		{[][]int{{}}, nil, "200 OK []"},
		{[][]int{{}}, lost, `503 Service Unavailable {"ok":false,"error":{"code":"unavailable","message":"lost"}}`},
		{[][]int{{1}}, lost, "broken"},
		{[][]int{make([]int, 10_000)}, lost, "broken"},
	} {
		server := httptest.NewServer(stream(words.English, func(w http.ResponseWriter) error {
			list := jsonList{w: w}
			for _, part := range c.parts {
				_ = list.add(part)
			}
			if c.fails != nil {
				return c.fails
			}
			return list.end()
		}))
		got := "broken"
		if response, err := server.Client().Get(server.URL); err == nil {
			if body, err := io.ReadAll(response.Body); err == nil {
				got = response.Status + " " + strings.TrimSpace(string(body))
			}
			_ = response.Body.Close()
		}
		if server.Close(); got != c.want {
			t.Errorf("got %.100s, want %s", got, c.want)
		}
	}
}
