package web

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"
)

func TestIdleConnectionsGiveWay(t *testing.T) {
	for name, opening := range map[string]string{
		"after a request": "GET /healthz HTTP/1.1\r\nHost: box\r\n\r\n",
		"within a body":   "POST /signin HTTP/1.1\r\nHost: box\r\n" + form + "\r\nContent-Length: 99\r\n\r\n",
		"silent":          "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			server := must(Open(Options{Listen: "127.0.0.1:0", StateDir: dir, Service: newCaller(t).service, Log: slog.New(slog.DiscardHandler)}))
			server.http.ReadHeaderTimeout, server.http.ReadTimeout, server.http.IdleTimeout = 0, 0, 0 // so that they free no place
			var serving sync.WaitGroup
			serving.Go(func() { _ = server.Serve(t.Context()) })
			t.Cleanup(serving.Wait)
			say := func(text string) (net.Conn, *bufio.Reader) {
				conn := must(net.Dial("tcp", server.listener.Addr().String()))
				t.Cleanup(func() { conn.Close() })
				must(0, conn.SetDeadline(time.Now().Add(time.Minute)))
				must(fmt.Fprint(conn, text))
				return conn, bufio.NewReader(conn)
			}
			want := func(who string, answers *bufio.Reader, status int) {
				answer, err := http.ReadResponse(answers, nil)
				if err != nil || answer.StatusCode != status {
					t.Fatalf("%s got %v, %v", who, answer, err)
				}
				answer.Body.Close()
			}

			headers := "Host: box\r\nAuthorization: Bearer " + must(ReadToken(dir)) + "\r\n"
			slow, slowAnswers := say("POST /api/v1/sync HTTP/1.1\r\n" + headers + "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
			want("a slow caller", slowAnswers, http.StatusContinue)
			for range maxConnections + 20 {
				say(opening)
			}
			_, answers := say("GET /api/v1/status HTTP/1.1\r\n" + headers + "\r\n")
			want("a new caller", answers, http.StatusOK)
			must(fmt.Fprint(slow, "{}"))
			want("a slow caller", slowAnswers, http.StatusOK)
		})
	}
}
