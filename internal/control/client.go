package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/service"
)

// Client calls the gateway that runs on a state folder.
type Client struct {
	StateDir string
	// IfMatch, unless empty, is the etag that Request demands of each target.
	IfMatch api.ETag
}

func get[T any](ctx context.Context, c Client, target string) (T, error) {
	return decode[T](c.fetch(ctx, http.MethodGet, target, nil))
}

func post[T any](ctx context.Context, c Client, target string, value any) (none T, err error) {
	body, err := json.Marshal(value)
	if err != nil {
		return none, err
	}
	return decode[T](c.fetch(ctx, http.MethodPost, target, body))
}

func decode[T any](content []byte, failure error) (answer T, err error) {
	if failure != nil {
		return answer, failure
	}
	err = json.Unmarshal(content, &answer)
	return answer, err
}

// fetch gives the whole of an answer. A refusal is a [*api.Error], and comes with its answer too.
func (c Client) fetch(ctx context.Context, method, target string, body []byte) ([]byte, error) {
	answer, err := c.open(ctx, method, target, body)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	return answer.whole()
}

// stream lends read an answer that is too long to hold.
func (c Client) stream(ctx context.Context, target string, read func(io.Reader) error) error {
	answer, err := c.open(ctx, http.MethodGet, target, nil)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode == http.StatusOK {
		return read(answer)
	}
	_, err = answer.whole()
	return err
}

// answer is a response whose errors say what they mean for the call.
type answer struct {
	*http.Response
	client Client
	method string
}

// patience is how long the gateway may be silent.
const patience = time.Minute

func (c Client) open(ctx context.Context, method, target string, body []byte) (*answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://gateway"+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if protocol.IsRead(api.Verb(strings.TrimPrefix(target, "/api/v1/"))) {
		method = http.MethodGet // for the errors below: it can have changed nothing
	}
	web := http.Client{Transport: &http.Transport{DialContext: c.dial, DisableKeepAlives: true}}
	response, err := web.Do(request) //nolint:bodyclose // the caller closes it
	if err != nil {
		return nil, c.explain(method, err)
	}
	return &answer{response, c, method}, nil
}

func (a *answer) Read(p []byte) (int, error) {
	n, err := a.Body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = a.client.unanswered(a.method, err)
	}
	return n, err
}

func (a *answer) whole() ([]byte, error) {
	content, err := io.ReadAll(a)
	if err != nil {
		return nil, err
	}
	if a.StatusCode == http.StatusOK {
		return content, nil
	}
	var failure service.Failure
	if json.Unmarshal(content, &failure) != nil || failure.Error == nil {
		return nil, fmt.Errorf("the gateway answered %s; if tapwheel was upgraded, restart it", a.Status)
	}
	return content, failure.Error
}

// dial tries each place where the socket may be, and reports on the usual one.
func (c Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	conn, err := firstThatWorks(socketPaths(c.StateDir, runtimeDir(), serviceRuntimeDir), func(path string) (net.Conn, error) {
		return withAddress(path, func(address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", address)
		})
	})
	if err != nil {
		return nil, err
	}
	return impatient{conn}, nil
}

// impatient limits each wait for the gateway, and not the time that the caller takes over a long answer.
type impatient struct{ net.Conn }

func (i impatient) Read(p []byte) (int, error) {
	_ = i.SetReadDeadline(time.Now().Add(patience)) // fails only if it is closed, as the read then does
	return i.Conn.Read(p)
}

func (c Client) explain(method string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("no gateway is running on %s; start one with `tapwheel run`, or name its configuration with --config", c.StateDir)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("not allowed to reach the gateway on %s; run this as its user, or join its group", c.StateDir)
	}
	return c.unanswered(method, errors.Unwrap(err))
}

// unanswered does not call a change failed, since the gateway may have taken it.
func (c Client) unanswered(method string, cause error) error {
	if method == http.MethodGet {
		return fmt.Errorf("the gateway on %s did not answer: %w", c.StateDir, cause)
	}
	return fmt.Errorf("the outcome is not known: the gateway on %s did not answer (%w). "+
		"A change may have been applied, or may still be; look at `tapwheel history` before you repeat it", c.StateDir, cause)
}
