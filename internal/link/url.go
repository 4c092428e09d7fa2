package link

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// transport is what a URL's scheme stands for.
type transport struct {
	port           string
	tls, webSocket bool
}

var transports = map[string]transport{
	"mqtt":  {port: "1883"},
	"tcp":   {port: "1883"},
	"mqtts": {port: "8883", tls: true},
	"ssl":   {port: "8883", tls: true},
	"ws":    {port: "80", webSocket: true},
	"wss":   {port: "443", tls: true, webSocket: true},
}

const defaultWebSocketPath = "/mqtt"

// URL is a broker's address. It always has a port and never holds a secret.
type URL struct{ scheme, host, port, path string }

// ParseURL reads an address such as "mqtt://127.0.0.1:1883". Its errors never
// quote the text, which may hold a password.
func ParseURL(text string) (URL, error) {
	if strings.Contains(text, "@") {
		return URL{}, errors.New("holds a login; move that to username and password_file")
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Contains(u.Hostname(), ":") != strings.HasPrefix(u.Host, "[") {
		return URL{}, errors.New(`is not a broker's URL; write one such as "mqtt://127.0.0.1:1883"`)
	}
	via, ok := transports[u.Scheme]
	if !ok {
		return URL{}, errors.New("has a scheme that is not supported; start it with mqtt://, mqtts://, ws:// or wss://")
	}
	if u.RawQuery != "" || u.Fragment != "" {
		return URL{}, errors.New("has a part after ? or #; remove it, and put any login in username and password_file")
	}
	parsed := URL{scheme: u.Scheme, host: u.Hostname(), port: cmp.Or(u.Port(), via.port)}
	if n, err := strconv.ParseUint(parsed.port, 10, 16); err != nil || n == 0 {
		return URL{}, errors.New("has an impossible port; use one from 1 to 65535")
	}
	if via.webSocket {
		parsed.path = cmp.Or(u.EscapedPath(), defaultWebSocketPath)
	} else if strings.Trim(u.Path, "/") != "" {
		return URL{}, errors.New("has a path, which only ws:// and wss:// take; remove it")
	}
	return parsed, nil
}

// UsesTLS reports whether the connection is encrypted.
func (u URL) UsesTLS() bool { return transports[u.scheme].tls }

func (u URL) hostPort() string { return net.JoinHostPort(u.host, u.port) }

func (u URL) String() string {
	if u == (URL{}) {
		return ""
	}
	return (&url.URL{Scheme: u.scheme, Host: u.hostPort()}).String() + u.path
}
