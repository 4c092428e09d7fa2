package devices

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Compile checks a spec, its channels and its samples. Its errors start with the key at fault.
func Compile(name ProfileName, prefix string, spec Spec) (*Profile, error) {
	if len(spec.Without) > 0 {
		return nil, errors.New("without: needs extends; set that, or remove it")
	}
	p, err := compile(name, prefix, spec, 0)
	if err != nil {
		return nil, err
	}
	if err := p.compileChannels(); err != nil {
		return nil, fmt.Errorf("channels.%w", err)
	}
	for _, key := range slices.Sorted(maps.Keys(spec.Samples)) {
		if err := p.checkSample(spec.Samples[key]); err != nil {
			return nil, fmt.Errorf("samples.%s: %w", key, err)
		}
	}
	return p, nil
}

// compile makes the profile of the devices that have one channel, or none.
func compile(name ProfileName, prefix string, written Spec, channel Channel) (p *Profile, err error) {
	p = &Profile{Name: name, Spec: written, Channel: channel, prefix: prefix}
	spec := written.forChannel(channel)
	if p.topics, err = regexp.Compile("^(?:" + cmp.Or(spec.TopicPattern, ".*") + ")$"); err != nil {
		return nil, fmt.Errorf("topic_pattern: %w", err)
	}
	if err := p.compileCommands(&spec); err != nil {
		return nil, err
	}
	p.plug.before, p.plug.after, _ = strings.Cut(written.Plug(prefix, Address{Topic: "+", Channel: channel}), "+")
	for _, key := range slices.Sorted(maps.Keys(spec.Reads)) {
		if err := p.compileRead(read{name: key, ReadSpec: spec.Reads[key]}); err != nil {
			return nil, fmt.Errorf("reads.%s.%w", key, err)
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(spec.Reads)), func(r ReadSpec) bool { return len(r.On) > 0 && len(r.Off) > 0 }) {
		return nil, errors.New("reads: none has both on and off, so no command could be confirmed; add one")
	}
	if err := p.compileSettings(spec.Settings); err != nil {
		return nil, fmt.Errorf("settings%w", err)
	}
	if p.uptimeQuery, err = p.compileQuery("uptime_topic", spec.UptimeTopic, "uptime_query", spec.UptimeQuery); err != nil {
		return nil, err
	}
	if err := p.compileMeter(); err != nil {
		return nil, fmt.Errorf("meter.%w", err)
	}
	if err := p.compileTimer(); err != nil {
		return nil, fmt.Errorf("timer.%w", err)
	}
	return p, p.compileZigbee2MQTT()
}

// parsePattern and parsePayload first fill in what is the same for all of the profile's devices.
func (p *Profile) parsePattern(text string, allowed ...variable) (pattern, error) {
	return parsePattern(p.Channel.fill(text), p.prefix, allowed...)
}

func (p *Profile) parsePayload(text string, extra ...variable) (template, error) {
	allowed := append([]variable{varDevice, varTopic, varReason, varAt, varUnix, varSeq}, extra...)
	if p.Spec.RootLevels < 0 {
		allowed = append(allowed, varLeaf)
	}
	return parseTemplate(p.Channel.fill(text), allowed...)
}

// parseOwnTopic takes a topic of the device, or of its root.
func (p *Profile) parseOwnTopic(text string) (pattern, error) {
	if p.Spec.RootLevels == 0 {
		return p.parsePattern(text, p.command.variable)
	}
	return p.parsePattern(text, p.command.variable, varRoot)
}

// compileMessage takes a topic and a payload, each after the key that gave it.
func (p *Profile) compileMessage(topicKey, topic, payloadKey, payload string, extra ...variable) (m message, err error) {
	if m.topic, err = p.parseOwnTopic(topic); err != nil {
		return m, fmt.Errorf("%s: %w", topicKey, err)
	}
	if m.payload, err = p.parsePayload(payload, extra...); err != nil {
		return m, fmt.Errorf("%s: %w", payloadKey, err)
	}
	return m, nil
}

func (p *Profile) compileCommands(spec *Spec) (err error) {
	if spec.On == "" || spec.Off == "" || spec.On == spec.Off || spec.OnUntil == spec.Off {
		return errors.New("on: on and off need a payload each, and different ones; a command sets a state and never toggles")
	}
	if p.command, err = p.parsePattern(spec.CommandTopic, varTopic, varDevice); err != nil {
		return fmt.Errorf("command_topic: %w", err)
	}
	if spec.QueryTopic != "" {
		if p.query.topic, err = p.parsePattern(spec.QueryTopic, p.command.variable); err != nil {
			return fmt.Errorf("query_topic: %w", err)
		}
	}
	if p.UsesID() && spec.RootLevels != 0 {
		return errors.New("root_levels: needs topics made from {topic}; remove it")
	}
	for _, payload := range []struct {
		key, text string
		into      *template
		extra     []variable
	}{
		{"on", spec.On, &p.on, nil},
		{"on_until", spec.OnUntil, &p.onUntil, []variable{varUntil, varSeconds}},
		{"off", spec.Off, &p.off, nil},
		{"query", spec.Query, &p.query.payload, nil},
	} {
		if *payload.into, err = p.parsePayload(payload.text, payload.extra...); err != nil {
			return fmt.Errorf("%s: %w", payload.key, err)
		}
	}
	return nil
}

func (p *Profile) compileRead(r read) error {
	if r.FirstRelay && p.Channel > 1 {
		return nil
	}
	r.Keys = slices.Clone(r.Keys)
	for i, key := range r.Keys {
		r.Keys[i] = p.Channel.fill(key)
	}
	words := slices.Concat(r.On, r.Off, r.Online, r.Offline, r.Fault, r.Press, r.NotAPress, r.TimerCleared, r.TimerStored)
	switch _, knownUnit := units[r.Unit]; {
	case len(r.Topics) == 0:
		return errors.New("topics: is missing; list the topics that carry this value")
	case r.Unit != "" && !knownUnit:
		return fmt.Errorf("unit: %.20q is not known; use one of %s", r.Unit, strings.Join(slices.Sorted(maps.Keys(units)), ", "))
	case r.Timer != "" && !slices.Contains(timerFields, r.Timer):
		return fmt.Errorf("timer: %.20q is not known; use one of %s", r.Timer, strings.Join(timerFields, ", "))
	case r.Unit == "" && r.Timer == "" && len(words) == 0 && !r.FaultIfPresent && r.FaultAbove == 0 && !r.Restart && !r.Uptime && r.setting == nil:
		return errors.New("on: the value has no meaning; give on and off, online and offline, fault, or unit")
	case slices.ContainsFunc(r.On, func(word string) bool { return hasWord(r.Off, word) }):
		return errors.New("off: has a word that on has too; keep it in one")
	}
	if err := r.checkLiterals(); err != nil {
		return err
	}
	p.readsPresence = p.readsPresence || len(r.Online) > 0
	p.readsRestart = p.readsRestart || r.Restart
	p.readsPress = p.readsPress || len(r.Press) > 0
	p.readsTimer = p.readsTimer || r.Timer != ""
	if p.Spec.Timer != nil {
		r.offset = float64(p.Spec.Timer.Offset)
	}
	if len(r.Keys) == 0 {
		r.Keys = []string{""}
	}
	for _, text := range r.Topics {
		topic, err := p.parseReportTopic(text)
		switch {
		case err != nil:
			return fmt.Errorf("topics: %w", err)
		case topic == p.command:
			return errors.New("topics: has the command topic, so the gateway would confirm its own commands; list the device's topic")
		case r.Bridge && topic.variable != varRoot:
			return errors.New("bridge: needs topics made from {root}; set root_levels")
		}
		at := slices.IndexFunc(p.sources, func(s *Source) bool { return s.topic == topic })
		if at < 0 {
			at, p.sources = len(p.sources), append(p.sources, &Source{topic: topic, profile: p})
		}
		p.sources[at].reads = append(p.sources[at].reads, r)
	}
	return nil
}

// checkLiterals refuses keys and values that no message could match as they were meant.
func (r *read) checkLiterals() error {
	lists := map[string]Words{"keys": r.Keys, "only_with": r.OnlyWith, "on": r.On, "off": r.Off, "online": r.Online, "offline": r.Offline, "fault": r.Fault}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		for _, word := range lists[key] {
			if name := variablePattern.FindString(word); name != "" {
				return fmt.Errorf("%s: %.40s cannot be used here; only topics and commands have variables", key, name)
			}
			if err := checkIsText(word); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

// checkSample takes a sample's topic as written in reads, or as a real device's.
func (p *Profile) checkSample(sample SampleSpec) error {
	if sample.Channel < 0 || sample.Channel > int64(len(p.channels)) {
		return fmt.Errorf("the profile has no channel %d; raise channels.count", sample.Channel)
	}
	var got Reading
	heard := false
	for source := range p.For(Channel(sample.Channel)).Match(strings.ReplaceAll(sample.Topic, string(varPrefix), p.prefix)) {
		heard = true
		if source.Shared() && source.Sender([]byte(sample.Payload)) == "" {
			continue
		}
		got = cmp.Or(got, source.Read([]byte(sample.Payload)))
	}
	if !heard {
		return fmt.Errorf("no read listens on %.80q; add the topic to one", sample.Topic)
	}
	parts := func(text string) []string {
		return slices.Sorted(strings.SplitSeq(strings.ToLower(strings.ReplaceAll(text, " ", "")), ","))
	}
	if !slices.Equal(parts(got.String()), parts(sample.Means)) {
		return fmt.Errorf("is read as %q, not %.80q; mend the reads or the sample", got, sample.Means)
	}
	return nil
}
