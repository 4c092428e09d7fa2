package devices

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// parseReportTopic also takes a topic with no variable, if the profile can tell its senders apart.
func (p *Profile) parseReportTopic(text string) (pattern, error) {
	shared, err := p.parsePattern(text)
	switch {
	case err != nil:
		return p.parseOwnTopic(text)
	case len(p.Spec.SenderKeys) == 0:
		return shared, fmt.Errorf("%.80q must have %s, to tell devices apart; if they all report there, set sender_keys", text, p.command.variable)
	}
	return shared, nil
}

// Shared says that all of a profile's devices report on this topic: see [Source.Sender].
func (s *Source) Shared() bool { return s.topic.shared() }

// Sender gives the topic of the device that a message on a shared topic names; "" if it names none.
func (s *Source) Sender(payload []byte) string {
	if len(payload) > maxReport {
		return ""
	}
	document := parseDocument(payload)
	for _, key := range s.profile.Spec.SenderKeys {
		value := descend(document, key)
		sender := value.Str
		if value.Type == gjson.Number {
			sender = value.Raw // a serial number may have more digits than a float
		}
		if sender != "" && s.profile.CommandTopic(sender) != s.topic.before { // else its commands would confirm themselves
			return sender
		}
	}
	return ""
}

// SenderTest gives a function that tells the senders on a topic apart; nil if no profile's devices share it.
func (ps Profiles) SenderTest(topic string) func(payload []byte) string {
	var sources []*Source
	for _, profile := range ps {
		for _, variant := range profile.Variants() {
			if at := slices.IndexFunc(variant.sources, func(s *Source) bool { return s.Shared() && s.topic.before == topic }); at >= 0 {
				sources = append(sources, variant.sources[at])
				break // channels have their sender in common
			}
		}
	}
	if sources == nil {
		return nil
	}
	return func(payload []byte) string {
		var senders []string
		for _, source := range sources {
			senders = append(senders, source.Sender(payload))
		}
		return strings.Join(senders, "#")
	}
}
