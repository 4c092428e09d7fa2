package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
	"unicode"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/link"
)

const (
	defaultListen = "127.0.0.1:1883"
	// Nothing switches while the local broker is away, and asking it is cheap.
	localMaxBackoff = 2 * time.Second
	maxLoginBytes   = 4096
)

// Local is the broker that devices use. Exactly one of Listen and URL is set.
type Local struct {
	// Listen is the embedded broker's address.
	Listen string
	URL    string
	// QoS is that of commands.
	QoS byte
	// ClientID is "" unless the file sets it.
	ClientID, Username, Password string
}

// DeviceLink gives the connection that carries commands and reports. Its
// session is clean, so that no old report is taken for a live one. brokerURL
// is the embedded broker's URL, or Local.URL.
func (c *Config) DeviceLink(brokerURL string) link.Options {
	o := c.localLink("devices", brokerURL)
	if c.Local.ClientID == "" {
		o.ClientID += "-local"
	}
	return o
}

// RequestLink gives the connection that carries requests, replies and
// statuses. Its session is persistent, and its client id is never DeviceLink's.
func (c *Config) RequestLink(brokerURL string) link.Options {
	o := c.localLink("requests", brokerURL)
	o.Persistent = true
	if c.Local.ClientID != "" {
		o.ClientID += "-requests"
	}
	return o
}

func (c *Config) localLink(name, brokerURL string) link.Options {
	clientID := c.Local.ClientID
	if clientID == "" {
		clientID = "tapwheel-" + c.ID
	}
	if c.Local.URL == "" {
		// The embedded broker refuses a dot here, and host names often have one.
		clientID = strings.ReplaceAll(clientID, ".", "_")
	}
	return link.Options{
		Name:       name,
		URLs:       []string{brokerURL},
		ClientID:   clientID,
		Username:   c.Local.Username,
		Password:   c.Local.Password,
		MaxBackoff: localMaxBackoff,
	}
}

func (s localSection) resolve(configPath string) (l Local, err error) {
	if s.QoS != 0 && s.QoS != 1 {
		return l, fmt.Errorf("qos: %d is not supported; use 0 or 1", s.QoS)
	}
	l = Local{QoS: byte(s.QoS), ClientID: s.ClientID, Username: s.Username}
	switch {
	case s.URL != nil && s.Listen != nil:
		return l, errors.New("url: is set as well as local.listen; keep listen for the embedded broker, or url for another")
	case s.URL != nil:
		address, err := link.ParseURL(*s.URL)
		if err != nil {
			return l, fmt.Errorf("url: %w", err)
		}
		l.URL = address.String()
	case s.Username != "":
		return l, errors.New("username: the embedded broker has no logins; remove it, or set local.url")
	case s.Listen != nil:
		address, err := broker.ParseListen(*s.Listen)
		if err != nil {
			return l, fmt.Errorf("listen: %w", err)
		}
		l.Listen = address.String()
	default:
		l.Listen = defaultListen
	}
	if err := s.check(); err != nil {
		return l, err
	}
	if l.Password, err = s.password(configPath); err != nil {
		return l, fmt.Errorf("password_file: %w", err)
	}
	return l, nil
}

func (k connectionKeys) check() error {
	unfitForID := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '*' || r == '>' }
	if len(k.ClientID) > 100 || strings.ContainsFunc(k.ClientID, unfitForID) {
		return errors.New("client_id: brokers may refuse it; use at most 100 bytes, without spaces, * or >")
	}
	if len(k.Username) > maxLoginBytes || strings.ContainsFunc(k.Username, unicode.IsControl) {
		return fmt.Errorf("username: use one line of at most %d bytes", maxLoginBytes)
	}
	return nil
}

// password never names the file in an error: people put the password itself
// in this key by mistake.
func (k connectionKeys) password(configPath string) (string, error) {
	if k.PasswordFile == "" {
		return "", nil
	}
	if k.Username == "" {
		return "", errors.New("needs a username; set one in the same section")
	}
	path, err := besideFile(configPath, k.PasswordFile)
	if err != nil {
		return "", err
	}
	text, err := readSmallFile(path)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("%w; name a readable file that holds the password", unreadable.Err)
	}
	password := strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), "\r\n")
	if err != nil || password == "" || len(password) > maxLoginBytes || strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("the file must hold only the password: one line of UTF-8, at most %d bytes", maxLoginBytes)
	}
	return password, nil
}
