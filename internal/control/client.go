package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// Client calls the gateway that runs on a state folder.
type Client struct{ StateDir string }

// Request sends the JSON that MQTT would carry. A refusal is a reply, not an error.
func (c Client) Request(ctx context.Context, verb gateway.Verb, payload []byte) (gateway.Reply, error) {
	return call[gateway.Reply](ctx, c, http.MethodPost, "/request?verb="+url.QueryEscape(string(verb)), payload)
}

// Status describes the gateway and all its devices.
func (c Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/status", nil)
}

// DeviceStatus describes the gateway and one device.
func (c Client) DeviceStatus(ctx context.Context, device string) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/status?device="+url.QueryEscape(device), nil)
}

// Schedule gives a device's schedule.
func (c Client) Schedule(ctx context.Context, device string) (protocol.Schedule, error) {
	return call[protocol.Schedule](ctx, c, http.MethodGet, "/schedule?device="+url.QueryEscape(device), nil)
}

func call[T any](ctx context.Context, c Client, method, target string, body []byte) (answer T, err error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://gateway"+target, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	web := http.Client{Timeout: time.Minute, Transport: &http.Transport{DialContext: c.dial, DisableKeepAlives: true}}
	response, err := web.Do(request)
	if err != nil {
		return answer, c.explain(err)
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	if response.StatusCode == http.StatusOK {
		err = decoder.Decode(&answer)
		return answer, err
	}
	refusal := new(gateway.Error)
	if decoder.Decode(refusal) != nil {
		return answer, fmt.Errorf("the gateway answered %s; if tapwheel was upgraded, restart it", response.Status)
	}
	return answer, refusal
}

func (c Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return withAddress(c.StateDir, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

func (c Client) explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("no gateway is running on %s; start one with `tapwheel run`, or name its configuration with --config", c.StateDir)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("not allowed to reach the gateway on %s; run this as its user, or join its group", c.StateDir)
	}
	return fmt.Errorf("the gateway on %s did not answer: %w", c.StateDir, errors.Unwrap(err))
}
