package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/internal/link"
)

const maxLoginBytes = 4096

// CheckFiles reads every password and certificate file. Load does not, because
// someone who only talks to the gateway need not be able to.
func (c *Config) CheckFiles() error {
	_, err := c.Local.credentials("local")
	if err == nil && c.Cloud != nil {
		_, err = c.Cloud.credentials("cloud")
	}
	if err == nil {
		_, err = c.HTTP.Certificate()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return nil
}

func (c Connection) credentials(section string) (read link.Credentials, err error) {
	read = link.Credentials{Username: c.Username, ALPN: c.ALPN}
	if read.Password, err = c.password(); err != nil {
		return read, fmt.Errorf("%s.password_file: %w", section, err)
	}
	if read.Authorities, err = c.authorities(); err != nil {
		return read, fmt.Errorf("%s.ca_file: %w", section, err)
	}
	if read.Certificate, err = c.certificate(); err != nil {
		return read, fmt.Errorf("%s.%w", section, err)
	}
	return read, nil
}

// readSecret never names the file in an error: people put the secret itself in
// these keys by mistake.
func readSecret(path, contents string) (string, error) {
	text, err := readSmallFile(path)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("%w; name a readable file that holds %s", unreadable.Err, contents)
	}
	return bom.Decode(text), err
}

func (c Connection) password() (string, error) {
	if c.PasswordFile == "" {
		return "", nil
	}
	text, err := readSecret(c.PasswordFile, "the password")
	if err != nil {
		return "", err
	}
	return PasswordIn(text)
}

// PasswordIn gives the only line of text that is not blank, spaces and all.
func PasswordIn(text string) (string, error) {
	text = bom.Decode(text)
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) != 1 || len(lines[0]) > maxLoginBytes || strings.Contains(text, "\x00") {
		return "", fmt.Errorf("must hold only the password: one line of UTF-8, at most %d bytes", maxLoginBytes)
	}
	return lines[0], nil
}

func (c Connection) authorities() (*x509.CertPool, error) {
	if c.CAFile == "" {
		return nil, nil
	}
	text, err := readSecret(c.CAFile, "the authority's certificate")
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM([]byte(text)) {
		return nil, errors.New("holds no certificate; it must be PEM text in UTF-8, with a line -----BEGIN CERTIFICATE-----")
	}
	return pool, nil
}

func (c Connection) certificate() (*tls.Certificate, error) {
	if c.CertFile == "" {
		return nil, nil
	}
	chain, err := readSecret(c.CertFile, "the certificate")
	if err != nil {
		return nil, fmt.Errorf("cert_file: %w", err)
	}
	key, err := readSecret(c.KeyFile, "the private key")
	if err != nil {
		return nil, fmt.Errorf("key_file: %w", err)
	}
	pair, err := tls.X509KeyPair([]byte(chain), []byte(key))
	if err != nil {
		return nil, fmt.Errorf("cert_file and key_file: %s; they must be a certificate and its key, as PEM text in UTF-8 with no passphrase", strings.TrimPrefix(err.Error(), "tls: "))
	}
	return &pair, nil
}
