package broker

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/refusals"
)

// Options configures the broker.
type Options struct {
	// Listen is an address and port. Port 0 picks a free one.
	Listen string
	// Prefix starts the gateway's topics, such as "tapwheel/site-1".
	Prefix api.Topics
	// Logins are keyed by user name. Without any, the broker listens on loopback
	// only, and takes root, this process's user and the members of its group.
	Logins map[string]Login
	// Profiles say what a shared login may do.
	Profiles []*devices.Profile
	// Certificate, if set, makes clients use TLS.
	Certificate *tls.Certificate
	// StateDir is never written to. It gives the scratch folder a stable name,
	// so that a start clears what a crash left behind.
	StateDir string
	// Refusals, if set, is told of each CONNECT. Reload keeps the first.
	Refusals *refusals.Log
	// Log may be nil.
	Log *slog.Logger
}

// Role is what a login is for.
type Role string

// The roles.
const (
	// RoleDevice reads commands and publishes reports.
	RoleDevice Role = "device"
	// RoleBackEnd publishes requests, and reads replies, statuses, events and changes.
	RoleBackEnd Role = "backend"
)

// Login is a password and what it allows.
type Login struct {
	Role         Role
	PasswordHash string
	// Device narrows a device login to that device's native topics.
	Device devices.ID
	// Topics narrows a device login to these filters, besides Device's topics.
	Topics []string
	// DiscoveryPrefix, if set, is Home Assistant's: a back end reads it, and a device cannot use it.
	DiscoveryPrefix string
}

// Shared says that this is a device login for any plug.
func (l Login) Shared() bool { return l.Role != RoleBackEnd && l.Device == "" && len(l.Topics) == 0 }

// ParseListen reads an address to listen on. Without logins it refuses all
// but loopback, where alone the user behind a client can be told.
func ParseListen(text string, hasLogins bool) (netip.AddrPort, error) {
	host, port, _ := net.SplitHostPort(text)
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	address, err := netip.ParseAddrPort(net.JoinHostPort(cmp.Or(host, "0.0.0.0"), port))
	if err != nil {
		return address, errors.New(`is not an IP address and port; write one such as "127.0.0.1:1883"`)
	}
	if !address.Addr().IsLoopback() && !hasLogins {
		return address, fmt.Errorf(`%s is open to the network, and there are no logins; add some with "tapwheel password", or use "127.0.0.1:%d"`, address, address.Port())
	}
	return address, nil
}
