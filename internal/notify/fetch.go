package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

const (
	maxAnswerBytes = 16 << 10
	// maxRetryAfter bounds the pause that a server may ask for.
	maxRetryAfter = 15 * time.Minute
)

// client uses no proxy, like the links. It follows no redirect, which would
// turn a post into a get, and pass the address on as the referrer.
var client = &http.Client{
	Timeout:       10 * time.Second,
	Transport:     &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// post is a message as it is sent.
type post struct {
	contentType string
	body        []byte
	query       url.Values // added to the address's own
}

// refusal is an HTTP status other than a success.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r refusal) Phrase() words.Phrase { return words.Say("notify.status", r.status) }
func (r refusal) Error() string        { return r.Phrase().String() }

// fetch sends p, or if that is nil gets the address, and gives the start of the answer.
func fetch(ctx context.Context, address Secret, p *post) ([]byte, error) {
	request, err := requestFor(ctx, address, p)
	if err != nil {
		return nil, causeOf(err)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, causeOf(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
		return nil, refusal{response.StatusCode, min(time.Duration(seconds)*time.Second, maxRetryAfter)}
	}
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // one that broke off fails its verdict, if it has one
	return answer, nil
}

func requestFor(ctx context.Context, address Secret, p *post) (*http.Request, error) {
	if p == nil {
		return http.NewRequestWithContext(ctx, http.MethodGet, string(address), nil)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(address), bytes.NewReader(p.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", p.contentType)
	if p.query != nil {
		query := request.URL.Query()
		maps.Copy(query, p.query)
		request.URL.RawQuery = query.Encode()
	}
	return request, nil
}

// causeOf words a failure afresh, because the library's errors quote the address.
func causeOf(err error) words.Phrase {
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return words.Say("notify.no_host")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return words.Say("notify.certificate")
	case errors.Is(err, syscall.ECONNREFUSED):
		return words.Say("notify.refused")
	case isNetwork && network.Timeout():
		return words.Say("notify.silent")
	}
	return words.Say("notify.broken")
}
