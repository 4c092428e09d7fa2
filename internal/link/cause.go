package link

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/gorilla/websocket"
)

var (
	errClosed  = errors.New("the broker closed the connection")
	errSilent  = errors.New("the broker did not answer in time")
	errNotMQTT = errors.New("the answer is not MQTT; check the URL's scheme and port")
	errLogin   = errors.New("the broker refused the login; check username and password_file")
)

// refusals words the return codes of CONNACK. Brokers differ on which of the
// last two means a wrong password.
var refusals = map[byte]error{
	packets.ErrRefusedBadProtocolVersion:    errors.New("the broker does not speak MQTT 3.1.1"),
	packets.ErrRefusedIDRejected:            errors.New("the broker refused the client id; set another client_id"),
	packets.ErrRefusedServerUnavailable:     errors.New("the broker says that it is unavailable"),
	packets.ErrRefusedBadUsernameOrPassword: errLogin,
	packets.ErrRefusedNotAuthorised:         errLogin,
}

// plainCause words a failure for an alert. It leaves out port numbers and the
// present time, so that a failure reads the same each time it happens.
func plainCause(err error) error {
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificateFault(unverified.Err)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return fmt.Errorf("there is no host named %s; check the URL", dns.Name)
		}
		return errors.New("the name server did not answer for " + dns.Name)
	}
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET),
		errors.Is(err, syscall.EPIPE), errors.As(err, new(*websocket.CloseError)):
		return errClosed
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("connection refused; check that the broker is running, and the URL's port")
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return errSilent
	case errors.As(err, new(tls.RecordHeaderError)):
		return errors.New("the answer is not TLS; check the URL's scheme and port")
	case isOp && op.Op == "remote error":
		return tlsRefusal(strings.TrimPrefix(op.Err.Error(), "tls: "))
	case isOp:
		return op.Err
	}
	return err
}

func certificateFault(err error) error {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return fmt.Errorf("the broker's certificate has expired or is not yet valid: it runs from %s to %s; check this machine's clock, and then the certificate",
			invalid.Cert.NotBefore.Format(time.DateOnly), invalid.Cert.NotAfter.Format(time.DateOnly))
	}
	if name, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Errorf("the broker's certificate is not for %s; put a name that it lists in the URL", name.Host)
	}
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		return errors.New("the broker's certificate comes from an unknown authority; set ca_file to that authority's certificate")
	}
	return fmt.Errorf("the broker's certificate was not accepted: %w", err)
}

func tlsRefusal(alert string) error {
	if strings.Contains(alert, "certificate") {
		return fmt.Errorf("the broker refused this gateway's certificate (%s); check cert_file and key_file", alert)
	}
	return fmt.Errorf("the broker refused the TLS handshake (%s); check cert_file, key_file and alpn", alert)
}
