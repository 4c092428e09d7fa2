package link

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

var defaultPorts = map[string]string{"mqtt": "1883", "tcp": "1883"}

// URL is a broker's address. It always has a port and never holds a secret.
type URL struct{ scheme, hostPort string }

// ParseURL reads an address such as "mqtt://127.0.0.1:1883". Its errors never
// quote the text, which may hold a password.
func ParseURL(text string) (URL, error) {
	if strings.Contains(text, "@") {
		return URL{}, errors.New("holds a login; move that to username and password_file")
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return URL{}, errors.New(`is not a broker's URL; write one such as "mqtt://127.0.0.1:1883"`)
	}
	defaultPort, ok := defaultPorts[u.Scheme]
	if !ok {
		return URL{}, errors.New("has a scheme that is not supported; start it with mqtt://")
	}
	port := cmp.Or(u.Port(), defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return URL{}, errors.New("has an impossible port; use one from 1 to 65535")
	}
	return URL{u.Scheme, net.JoinHostPort(u.Hostname(), port)}, nil
}

func (u URL) String() string {
	if u == (URL{}) {
		return ""
	}
	return u.scheme + "://" + u.hostPort
}

// dial goes straight to the broker. Paho's own dialer obeys ALL_PROXY, even
// for loopback.
func (u URL) dial(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Timeout: networkTimeout}
	return dialer.DialContext(ctx, "tcp", u.hostPort)
}
