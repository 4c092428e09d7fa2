package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tapwheel/tapwheel/internal/link"
)

// maxKeepAlive is the longest that AWS IoT takes.
const maxKeepAlive = 20 * time.Minute

// connectionKeys belong in any section that names a broker.
type connectionKeys struct {
	ClientID     string  `toml:"client_id" example:"'gateway-1'"`
	Username     string  `toml:"username" example:"'gateway'"`
	PasswordFile string  `toml:"password_file" example:"'broker.password'"`
	CAFile       string  `toml:"ca_file" example:"'ca.pem'"`
	CertFile     string  `toml:"cert_file" example:"'gateway.pem'"`
	KeyFile      string  `toml:"key_file" example:"'gateway.key'"`
	ALPN         list    `toml:"alpn" example:"['x-amzn-mqtt-ca']"`
	KeepAlive    *string `toml:"keepalive" example:"'30s'"`
}

// Connection is how the gateway presents itself to a broker. Its paths are
// absolute, or "" for none.
type Connection struct {
	// ClientID is "" unless the file sets it.
	ClientID, Username                      string
	PasswordFile, CAFile, CertFile, KeyFile string
	ALPN                                    []string
	KeepAlive                               time.Duration
}

func (k connectionKeys) resolve(configPath string, keepAlive time.Duration) (c Connection, err error) {
	if err := k.check(); err != nil {
		return c, err
	}
	c = Connection{ClientID: k.ClientID, Username: k.Username, ALPN: k.ALPN}
	c.KeepAlive, err = duration(k.KeepAlive, keepAlive)
	if err != nil || c.KeepAlive%time.Second != 0 || c.KeepAlive > maxKeepAlive {
		return c, errors.New(`keepalive: use whole seconds from "1s" to "20m"`)
	}
	for _, f := range []struct {
		key, written string
		path         *string
	}{
		{"password_file", k.PasswordFile, &c.PasswordFile},
		{"ca_file", k.CAFile, &c.CAFile},
		{"cert_file", k.CertFile, &c.CertFile},
		{"key_file", k.KeyFile, &c.KeyFile},
	} {
		if f.written == "" {
			continue
		}
		if *f.path, err = besideFile(configPath, f.written); err != nil {
			return c, fmt.Errorf("%s: %w", f.key, err)
		}
	}
	return c, nil
}

func (k connectionKeys) check() error {
	unfitForID := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '*' || r == '>' }
	switch {
	case len(k.ClientID) > 100 || strings.ContainsFunc(k.ClientID, unfitForID):
		return errors.New("client_id: brokers may refuse it; use at most 100 bytes, without spaces, * or >")
	case len(k.Username) > maxLoginBytes || strings.ContainsFunc(k.Username, unicode.IsControl):
		return fmt.Errorf("username: use one line of at most %d bytes", maxLoginBytes)
	case k.PasswordFile != "" && k.Username == "":
		return errors.New("password_file: needs a username; set one in the same section")
	case k.CertFile != "" && k.KeyFile == "":
		return errors.New("cert_file: needs key_file; set it in the same section")
	case k.KeyFile != "" && k.CertFile == "":
		return errors.New("key_file: needs cert_file; set it in the same section")
	case slices.ContainsFunc(k.ALPN, func(name string) bool { return name == "" || len(name) > 255 }):
		return errors.New("alpn: each name needs 1 to 255 bytes")
	}
	return nil
}

// brokerURL refuses a plain URL beside TLS settings: whoever wrote them
// believes that the link is encrypted.
func (k connectionKeys) brokerURL(written string) (string, error) {
	address, err := link.ParseURL(written)
	if err != nil {
		return "", fmt.Errorf("url: %w", err)
	}
	if !address.UsesTLS() && (k.CAFile != "" || k.CertFile != "" || len(k.ALPN) > 0) {
		return "", fmt.Errorf("url: %s is not encrypted, so ca_file, cert_file and alpn would do nothing; use mqtts:// or wss://, or remove them", address)
	}
	return address.String(), nil
}

// link gives the options that all links share. section names c in errors.
func (c Connection) link(section string) link.Options {
	return link.Options{KeepAlive: c.KeepAlive, Credentials: func() (link.Credentials, error) { return c.credentials(section) }}
}
