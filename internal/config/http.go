package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/tapwheel/tapwheel/internal/broker"
)

const defaultHTTPListen = "127.0.0.1:8470"

type httpSection struct {
	Listen   *string `toml:"listen" example:"'127.0.0.1:8470'"`
	CertFile string  `toml:"cert_file" example:"'console.pem'"`
	KeyFile  string  `toml:"key_file" example:"'console.key'"`
}

// HTTP is where the console, the API and the metrics are served.
type HTTP struct {
	// Listen is "" if they are turned off.
	Listen string
	files  Connection
}

// UsesTLS says that a certificate is configured.
func (h HTTP) UsesTLS() bool { return h.files.CertFile != "" }

// Certificate reads the files afresh. It is nil without TLS.
func (h HTTP) Certificate() (*tls.Certificate, error) {
	certificate, err := h.files.certificate()
	if err != nil {
		return nil, fmt.Errorf("http.%w", err)
	}
	return certificate, nil
}

func (s httpSection) resolve(configPath string) (h HTTP, err error) {
	if h.files, err = (connectionKeys{CertFile: s.CertFile, KeyFile: s.KeyFile}).resolve(configPath, localKeepAlive); err != nil {
		return h, err
	}
	written := *cmp.Or(s.Listen, new(defaultHTTPListen))
	if written == "" {
		return h, nil
	}
	address, err := broker.ParseListen(written, true) // the token stands for logins
	if err != nil {
		return h, errors.New(`listen: is not an IP address and port; write one such as "` + defaultHTTPListen + `", or "" to turn HTTP off`)
	}
	h.Listen = address.String()
	return h, nil
}
