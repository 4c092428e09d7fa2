package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/link"
)

const (
	defaultListen = "127.0.0.1:1883"
	// Nothing switches while the local broker is away, and asking it is cheap.
	localMaxBackoff = 2 * time.Second
	localKeepAlive  = 20 * time.Second
)

type localSection struct {
	Listen    *string `toml:"listen" example:"'127.0.0.1:1883'"`
	URL       *string `toml:"url" example:"'mqtt://127.0.0.1:1883'"`
	QoS       int64   `toml:"qos" example:"0"`
	Dedicated *bool   `toml:"dedicated" example:"true"`
	connectionKeys
}

// Local is the broker that devices use. Exactly one of Listen and URL is set.
type Local struct {
	// Listen is the embedded broker's address. With it, CertFile and KeyFile
	// are that broker's own.
	Listen string
	Logins map[string]broker.Login
	URL    string
	// QoS is that of commands.
	QoS byte
	// Dedicated says that every plug on the broker is this site's.
	Dedicated bool
	Connection
}

// EmbeddedBroker gives the broker's options, with its certificate freshly read.
func (c *Config) EmbeddedBroker() (broker.Options, error) {
	certificate, err := c.Local.certificate()
	if err != nil {
		return broker.Options{}, fmt.Errorf("local.%w", err)
	}
	return broker.Options{
		Listen: c.Local.Listen, Prefix: c.Topics(), Logins: c.Local.Logins, Profiles: slices.Collect(maps.Values(c.Profiles)),
		Certificate: certificate, StateDir: c.StateDir,
	}, nil
}

// DeviceLink gives the connection that carries commands and reports. Its
// session is clean, so that no old report is taken for a live one. A link to
// the embedded broker is completed by Broker.Admit.
func (c *Config) DeviceLink() link.Options {
	return c.localLink("devices", cmp.Or(c.Local.ClientID, c.defaultClientID()+"-local"))
}

// RequestLink gives the connection that carries requests, replies and statuses:
// to the cloud if there is one. Its session is persistent.
func (c *Config) RequestLink() link.Options {
	if c.Cloud != nil {
		return c.cloudLink()
	}
	o := c.localLink("requests", c.defaultClientID())
	o.Persistent = true
	if c.Local.ClientID != "" {
		o.ClientID = c.Local.ClientID + "-requests"
	}
	return o
}

func (c *Config) defaultClientID() string { return "tapwheel-" + c.ID }

func (c *Config) localLink(name, clientID string) link.Options {
	o := c.Local.link("local")
	o.Name, o.ClientID, o.URLs, o.MaxBackoff = name, clientID, []string{c.Local.URL}, localMaxBackoff
	return o
}

func (s localSection) resolve(configPath string, hasLogins bool) (l Local, err error) {
	if s.QoS != 0 && s.QoS != 1 {
		return l, fmt.Errorf("qos: %d is not supported; use 0 or 1", s.QoS)
	}
	l.QoS, l.Dedicated = byte(s.QoS), *cmp.Or(s.Dedicated, new(s.URL == nil))
	if l.Connection, err = s.connectionKeys.resolve(configPath, localKeepAlive); err != nil {
		return l, err
	}
	switch {
	case s.URL != nil && s.Listen != nil:
		return l, errors.New("url: is set as well as local.listen; keep listen for the embedded broker, or url for another")
	case s.URL != nil && hasLogins:
		return l, errors.New("url: names another broker, but [logins] are for the embedded one; remove them, or use local.listen")
	case s.URL != nil:
		l.URL, err = s.brokerURL(*s.URL)
		return l, err
	case s.Username != "":
		return l, errors.New(`username: the gateway needs none at its embedded broker; remove it, or set local.url. "tapwheel password" makes logins for devices`)
	case s.CAFile != "" || len(s.ALPN) > 0:
		return l, errors.New("url: is needed for ca_file and alpn, which the embedded broker does not use; set it, or remove them")
	}
	address, err := broker.ParseListen(*cmp.Or(s.Listen, new(defaultListen)), hasLogins)
	if err != nil {
		return l, fmt.Errorf("listen: %w", err)
	}
	l.Listen = address.String()
	return l, nil
}
