// Package notify tells people of alerts through webhooks, and tells a monitor
// that the gateway is alive. No error or message that it gives holds any part
// of an address, nor any text of an answer, which might repeat one.
package notify

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Secret is text that does not print.
type Secret string

func (Secret) String() string { return "(secret)" }

// Destination is a webhook.
type Destination struct {
	Name   string
	URL    Secret
	Format Format
	// Secret signs each message, unless it is empty.
	Secret   Secret
	Kinds    []api.AlertKind
	Language words.Language
}

// ParseURL checks an address, and gives the format that its host is known to need, else Plain.
func ParseURL(written string) (Secret, Format, error) {
	written = strings.TrimSpace(written)
	u, err := url.Parse(written)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" || strings.ContainsFunc(written, unicode.IsSpace) {
		return "", "", errors.New(`is not a web address; write one such as "https://example.com/hook"`)
	}
	return Secret(written), formatAt(strings.ToLower(u.Hostname())), nil
}

// Test sends a message that says only that it is a test.
func (d Destination) Test(ctx context.Context, gatewayID string) error {
	if d.Format == Plain {
		return d.post(ctx, jsonPost(plainMessage{Gateway: gatewayID, Test: true, Events: []plainEvent{}}))
	}
	return d.say(ctx, heading(gatewayID)+"\n"+words.Say("notify.test").In(d.Language))
}

// send sends one message, and gives the notices that it had room for.
func (d Destination) send(ctx context.Context, gatewayID string, notices []*store.Notice) ([]*store.Notice, error) {
	if d.Format == Plain {
		message := plainOf(gatewayID, notices, d.Language)
		return notices[:len(message.Events)], d.post(ctx, jsonPost(message))
	}
	text, told := digest(gatewayID, notices, d.Language)
	return told, d.say(ctx, text)
}

func (d Destination) say(ctx context.Context, text string) error {
	return d.post(ctx, services[d.Format].wrap(text, string(d.Secret), time.Now()))
}

func (d Destination) post(ctx context.Context, p post) error {
	answer, err := fetch(ctx, d.URL, &p)
	if verdict := services[d.Format].verdict; err == nil && verdict != nil {
		return verdict(answer)
	}
	return err
}
