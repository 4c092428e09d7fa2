package setup

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	certificateFile = "console.pem"
	keyFile         = "console.key"
	issuer          = "tapwheel setup"

	day = 24 * time.Hour
	// certificateLife is under the 825 days past which Apple's devices refuse a certificate.
	certificateLife = 820 * day
	renewWithin     = 90 * day
)

// serveConsole opens the console to the network, over TLS. One that was turned
// off, or has an address or a certificate of the site's own choosing, keeps it.
func (p *Plan) serveConsole() error {
	if p.before.HTTP.Listen == "" {
		return nil
	}
	listen := netip.MustParseAddrPort(p.before.HTTP.Listen)
	named := p.draft.Get("http", "cert_file")
	if named == nil && listen.String() == shipped["http.listen"] {
		listen = netip.AddrPortFrom(p.choices.Listen.Addr(), listen.Port())
		p.set(listen.String(), "http", "listen")
	} else if named == nil {
		p.askf("serve the console and the API on %s with https instead of http", listen)
	}
	host := p.choices.Address
	if !listen.Addr().IsUnspecified() {
		host = listen.Addr().String()
	}
	p.ConsoleURL = "https://" + net.JoinHostPort(host, strconv.Itoa(int(listen.Port())))
	if named != nil && (named != certificateFile || p.draft.Get("http", "key_file") != keyFile) {
		return nil
	}
	p.set(certificateFile, "http", "cert_file")
	p.set(keyFile, "http", "key_file")

	certificate, key := file{path: p.beside(certificateFile)}, file{path: p.beside(keyFile)}
	old, err := tls.LoadX509KeyPair(certificate.path, key.path)
	ours := err == nil && slices.Contains(old.Leaf.Subject.Organization, issuer)
	switch {
	case err == nil && !ours && named != nil:
		return nil
	case ours && old.Leaf.VerifyHostname(host) == nil && p.host.Now.Add(renewWithin).Before(old.Leaf.NotAfter) && p.host.Now.After(old.Leaf.NotBefore):
		p.fingerprint = fingerprint(old.Leaf.Raw)
		return nil
	}
	signed, private, err := newCertificate(host, p.host.Now)
	if err != nil {
		return err
	}
	p.fingerprint = fingerprint(signed)
	certificate.text, certificate.foreign = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), !ours
	key.text, key.foreign = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})), !ours
	if err := p.write(key); err != nil {
		return err
	}
	return p.write(certificate)
}

// newCertificate signs itself and is no authority, so whoever trusts it trusts this box for these names alone.
func newCertificate(host string, now time.Time) (signed, private []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{issuer}, CommonName: host},
		NotBefore: now.Add(-day), NotAfter: now.Add(certificateLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	for _, name := range []string{host, "localhost", "127.0.0.1"} {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	if signed, err = x509.CreateCertificate(rand.Reader, template, template, key.Public(), key); err != nil {
		return nil, nil, err
	}
	private, err = x509.MarshalPKCS8PrivateKey(key)
	return signed, private, err
}

func fingerprint(signed []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(signed)), " ", ":")
}
