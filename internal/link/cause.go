package link

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/gorilla/websocket"

	"github.com/tapwheel/tapwheel/words"
)

var (
	errClosed  = words.Say("link.closed")
	errSilent  = words.Say("link.silent")
	errNotMQTT = words.Say("link.not_mqtt")
	errNoPong  = words.Say("link.no_pong")
	errLogin   = words.Say("link.login")
)

// refusals words the return codes of CONNACK. Brokers differ on which of the
// last two means a wrong password.
var refusals = map[byte]error{
	packets.ErrRefusedBadProtocolVersion:    words.Say("link.version"),
	packets.ErrRefusedIDRejected:            words.Say("link.client_id"),
	packets.ErrRefusedServerUnavailable:     words.Say("link.unavailable"),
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
			return words.Say("link.no_host", dns.Name)
		}
		return words.Say("link.no_name_server", dns.Name)
	}
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET),
		errors.Is(err, syscall.EPIPE), errors.As(err, new(*websocket.CloseError)):
		return errClosed
	case errors.Is(err, syscall.ECONNREFUSED):
		return words.Say("link.refused")
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return errSilent
	case errors.As(err, new(tls.RecordHeaderError)):
		return words.Say("link.not_tls")
	case isOp && op.Op == "remote error":
		alert := strings.TrimPrefix(op.Err.Error(), "tls: ")
		if strings.Contains(alert, "certificate") {
			return words.Say("link.our_certificate", alert)
		}
		return words.Say("link.handshake", alert)
	case isOp:
		return op.Err
	}
	return err
}

func certificateFault(err error) error {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return words.Say("link.expired",
			invalid.Cert.NotBefore.Format(time.DateOnly), invalid.Cert.NotAfter.Format(time.DateOnly))
	}
	if name, ok := errors.AsType[x509.HostnameError](err); ok {
		return words.Say("link.wrong_host", name.Host)
	}
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		return words.Say("link.unknown_authority")
	}
	return words.Say("link.bad_certificate", err)
}
