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
	"net/url"
	"syscall"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// Client calls the gateway that runs on a state folder.
type Client struct {
	StateDir string
	// IfMatch, unless empty, is the etag that Request demands of each target.
	IfMatch api.ETag
}

// Request sends the JSON that MQTT would carry. A refusal is a reply, not an error.
func (c Client) Request(ctx context.Context, verb api.Verb, payload []byte) (api.Reply, error) {
	query := url.Values{"verb": {string(verb)}, "if_match": {string(c.IfMatch)}}
	return call[api.Reply](ctx, c, http.MethodPost, "/request?"+query.Encode(), payload)
}

// Status describes the gateway and all its devices.
func (c Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/status", nil)
}

// DeviceStatus describes the gateway and one device.
func (c Client) DeviceStatus(ctx context.Context, device string) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/status?device="+url.QueryEscape(device), nil)
}

// NotOff gives the members of a group that have not confirmed off, in order.
func (c Client) NotOff(ctx context.Context, group string) ([]devices.ID, error) {
	return call[[]devices.ID](ctx, c, http.MethodGet, "/not-off?group="+url.QueryEscape(group), nil)
}

// GroupSchedule gives a group's schedule.
func (c Client) GroupSchedule(ctx context.Context, group string) (Schedule, error) {
	return call[Schedule](ctx, c, http.MethodGet, "/schedule?group="+url.QueryEscape(group), nil)
}

// Schedule gives a device's own schedule, else its group's.
func (c Client) Schedule(ctx context.Context, device string) (Schedule, error) {
	return call[Schedule](ctx, c, http.MethodGet, "/schedule?device="+url.QueryEscape(device), nil)
}

// TrustClock tells the gateway that the system's clock is right.
func (c Client) TrustClock(ctx context.Context) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, "/clock/trust", nil)
	return err
}

func call[T any](ctx context.Context, c Client, method, target string, body []byte) (answer T, err error) {
	content, err := c.fetch(ctx, method, target, body)
	if err == nil {
		err = json.Unmarshal(content, &answer)
	}
	return answer, err
}

// fetch gives the whole of an answer. A refusal is a [*api.Error].
func (c Client) fetch(ctx context.Context, method, target string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://gateway"+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	web := http.Client{Timeout: time.Minute, Transport: &http.Transport{DialContext: c.dial, DisableKeepAlives: true}}
	response, err := web.Do(request)
	if err != nil {
		return nil, c.explain(method, err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, c.unanswered(method, err)
	}
	if response.StatusCode == http.StatusOK {
		return content, nil
	}
	refusal := new(api.Error)
	if json.Unmarshal(content, refusal) != nil {
		return nil, fmt.Errorf("the gateway answered %s; if tapwheel was upgraded, restart it", response.Status)
	}
	return nil, refusal
}

// dial tries each place where the socket may be, and reports on the usual one.
func (c Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return firstThatWorks(socketPaths(c.StateDir, runtimeDir(), serviceRuntimeDir), func(path string) (net.Conn, error) {
		return withAddress(path, func(address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", address)
		})
	})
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
