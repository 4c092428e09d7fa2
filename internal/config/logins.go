package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/link"
)

type loginSection struct {
	Role         string  `toml:"role" example:"'device'"`
	PasswordHash string  `toml:"password_hash" example:"'$2a$04$...'"`
	Device       *string `toml:"device" example:"'lobby-1'"`
	Topics       list    `toml:"topics" example:"['+/tasmota_A1B2C3/#']"`
}

// LoginTOML checks a login, and writes it as a section of the file.
func LoginTOML(name string, l broker.Login) (string, error) {
	s := loginSection{Role: string(l.Role), PasswordHash: l.PasswordHash, Topics: l.Topics}
	if l.Device != "" {
		s.Device = new(string(l.Device))
	}
	if _, err := resolveLogins(map[string]loginSection{name: s}); err != nil {
		return "", err
	}
	keys, err := toml.Marshal(s)
	return fmt.Sprintf("[%s]\n%s", toml.Key{"logins", name}, keys), err
}

func resolveLogins(sections map[string]loginSection) (map[string]broker.Login, error) {
	logins := make(map[string]broker.Login, len(sections))
	for _, name := range sortedKeys(sections) {
		err := devices.CheckName(name)
		if err != nil {
			return nil, fmt.Errorf("logins: the name %w", err)
		}
		if logins[name], err = sections[name].resolve(); err != nil {
			return nil, fmt.Errorf("%s.%w", toml.Key{"logins", name}, err)
		}
	}
	return logins, nil
}

func (s loginSection) resolve() (broker.Login, error) {
	l := broker.Login{Role: cmp.Or(broker.Role(s.Role), broker.RoleDevice), PasswordHash: s.PasswordHash, Topics: s.Topics}
	switch {
	case l.Role != broker.RoleDevice && l.Role != broker.RoleBackEnd:
		return l, fmt.Errorf("role: use %q or %q", broker.RoleDevice, broker.RoleBackEnd)
	case l.Role == broker.RoleBackEnd && (s.Device != nil || s.Topics != nil):
		return l, errors.New("role: a back end takes neither device nor topics; remove them")
	case s.Device == nil && s.Topics != nil && len(s.Topics) == 0:
		return l, errors.New("topics: is empty; list some, or remove the key for a login that any plug may share")
	}
	if err := broker.CheckHash(s.PasswordHash); err != nil {
		return l, fmt.Errorf("password_hash: %w", err)
	}
	if s.Device != nil {
		if err := devices.CheckName(*s.Device); err != nil {
			return l, fmt.Errorf("device: %w", err)
		}
		l.Device = devices.ID(*s.Device)
	}
	for _, filter := range s.Topics {
		if err := checkPlugFilter(filter); err != nil {
			return l, fmt.Errorf("topics: %w", err)
		}
	}
	return l, nil
}

func checkPlugFilter(filter string) error {
	first, _, _ := strings.Cut(filter, "/")
	switch {
	case first == "tapwheel":
		return fmt.Errorf("%.80q is among the gateway's own topics; set device instead", filter)
	case strings.HasPrefix(first, "$") || strings.ContainsAny(filter, "*>"):
		return fmt.Errorf("%.80q has a leading $, a * or a >, which the broker reserves; the wildcards are + and #", filter)
	}
	return link.CheckFilter(filter)
}
