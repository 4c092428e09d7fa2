package mqtttest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Identity is a certificate and its key, in memory and as PEM files.
type Identity struct {
	tls.Certificate
	CertFile, KeyFile string
}

// Authority issues certificates for one test.
type Authority struct {
	Identity
	t testing.TB
}

// NewAuthority makes a root that nothing else trusts.
func NewAuthority(t testing.TB) *Authority {
	a := &Authority{t: t}
	a.Identity = a.sign(&x509.Certificate{
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign, NotAfter: time.Now().Add(time.Hour),
	})
	return a
}

// Issue makes a certificate for 127.0.0.1, fit for a broker or a client.
func (a *Authority) Issue() Identity { return a.IssueFor("127.0.0.1", time.Now().Add(time.Hour)) }

// IssueFor makes a certificate for a host name or address.
func (a *Authority) IssueFor(host string, expiry time.Time) Identity {
	if ip := net.ParseIP(host); ip != nil {
		return a.sign(&x509.Certificate{IPAddresses: []net.IP{ip}, NotAfter: expiry})
	}
	return a.sign(&x509.Certificate{DNSNames: []string{host}, NotAfter: expiry})
}

// Pool trusts this authority alone.
func (a *Authority) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.Leaf)
	return pool
}

func (a *Authority) sign(template *x509.Certificate) Identity {
	must := func(err error) {
		if err != nil {
			a.t.Fatal(err)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(err)
	template.Subject, template.NotBefore = pkix.Name{CommonName: rand.Text()}, template.NotAfter.Add(-48*time.Hour)
	issuer, issuerKey := a.Leaf, a.PrivateKey
	if issuer == nil {
		issuer, issuerKey = template, key
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	must(err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(err)

	dir := a.t.TempDir()
	id := Identity{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	must(os.WriteFile(id.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
	must(os.WriteFile(id.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	id.Certificate, err = tls.LoadX509KeyPair(id.CertFile, id.KeyFile)
	must(err)
	return id
}
