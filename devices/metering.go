package devices

import (
	"cmp"
	"fmt"
	"time"
)

const (
	// defaultLag is also the least: a relay that has just opened is given so long.
	defaultLag = 10 * time.Second
	maxLag     = 10 * time.Minute
	maxEvery   = 24 * time.Hour
)

// MeterSpec is a profile's meter table: when its devices tell their power.
type MeterSpec struct {
	// QueryTopic and Query ask for a fresh reading, if the profile's own query does not.
	QueryTopic string `toml:"query_topic" example:"'acme/{topic}/get'"`
	Query      string `toml:"query" example:"'power'"`
	Every      string `toml:"every" example:"'5m'"`
	Lag        string `toml:"lag" example:"'10s'"`
	Cached     bool   `toml:"cached" example:"true"`
}

// Metering is how far a kind of device's readings can be trusted.
type Metering struct {
	// Every is how often a steady load is reported; 0 if only changes are.
	Every time.Duration
	// Lag is how long after a switching a reading may still show the old load.
	Lag time.Duration
	// Cached says that a message may repeat an old reading.
	Cached bool
	// Answers says that a fresh reading can be asked for.
	Answers bool
	// ByCommand says that the only way to ask is to repeat an off.
	ByCommand bool
}

func (p *Profile) compileMeter() (err error) {
	spec := p.Spec.Meter
	p.Metering = Metering{Cached: spec.Cached, Answers: spec.QueryTopic != "" || !p.Spec.SilentIfUnchanged}
	p.Metering.ByCommand = spec.QueryTopic == "" && p.Spec.QueryTopic == ""
	if p.Metering.Every, err = durationWithin(cmp.Or(spec.Every, "0s"), 0, maxEvery); err != nil {
		return fmt.Errorf("every: %w", err)
	}
	if p.Metering.Lag, err = durationWithin(cmp.Or(spec.Lag, defaultLag.String()), defaultLag, maxLag); err != nil {
		return fmt.Errorf("lag: %w", err)
	}
	p.meterQuery, err = p.compileQuery("query_topic", spec.QueryTopic, "query", spec.Query)
	return err
}

// compileQuery takes an optional message that must switch nothing, and the keys that gave it.
func (p *Profile) compileQuery(topicKey, topic, payloadKey, payload string) (query message, err error) {
	if topic == "" {
		if payload != "" {
			err = fmt.Errorf("%s: is missing; give the topic that the query goes to", topicKey)
		}
		return query, err
	}
	query, err = p.compileMessage(topicKey, topic, payloadKey, payload)
	if err == nil && query.topic == p.command && (payload == p.Spec.On || payload == p.Spec.Off) {
		err = fmt.Errorf("%s: is a command; give a message that switches nothing", payloadKey)
	}
	return query, err
}

func durationWithin(text string, least, most time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < least || d > most {
		return 0, fmt.Errorf("%.40q is not a duration from %v to %v; write one such as \"90s\"", text, least, most)
	}
	return d, nil
}

// MeterQuery gives the message that asks for a fresh reading: the meter's query,
// else the query for the state, else the command again, unless that could switch on.
func (p *Profile) MeterQuery(c *Command) (Message, bool) {
	switch {
	case p.Spec.Meter.QueryTopic != "":
		return p.fill(p.meterQuery, c), true
	case p.Spec.QueryTopic != "":
		return p.Query(c)
	}
	return p.fill(message{p.command, p.off}, c), c.State == Off
}

// Dispute says whether power flows in spite of the device's off. While it does,
// no off is confirmed, and so off is repeated.
func (r *Relay) Dispute(now time.Duration, disputed bool) {
	if disputed == r.isDisputed() {
		return
	}
	r.troubles().disputed = disputed
	if r.wanted == Off {
		r.waiting = false
		r.Resend(now)
	}
}

func (r *Relay) isDisputed() bool { return r.trouble != nil && r.trouble.disputed }
