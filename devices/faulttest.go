package devices

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// FaultTest gives a function that says whether a payload on a topic reports a
// fault under any profile. It parses only those that have a fault's word in them.
func (ps Profiles) FaultTest(topic string) func(payload []byte) bool {
	var sources []*Source
	clues := [][]byte{[]byte(`\`)} // an escape can hide any word
	for _, profile := range ps {
		for _, variant := range profile.Variants() {
			for source := range variant.Match(topic) {
				if more := source.faultClues(); more != nil {
					sources, clues = append(sources, source), append(clues, more...)
				}
			}
		}
	}
	return func(payload []byte) bool {
		if sources == nil {
			return false
		}
		lower := bytes.ToLower(payload)
		return slices.ContainsFunc(clues, func(clue []byte) bool { return bytes.Contains(lower, clue) }) &&
			slices.ContainsFunc(sources, func(s *Source) bool { return s.Read(payload).Fault != "" })
	}
}

// faultClues gives texts in lower case, of which a fault's payload has at least one.
func (s *Source) faultClues() (clues [][]byte) {
	for _, r := range s.reads {
		words := r.Fault
		if r.FaultIfPresent || r.FaultAbove != 0 {
			words = nil
			for _, key := range r.Keys {
				words = append(words, key[strings.LastIndex(key, ".")+1:])
			}
		}
		for _, word := range words {
			if _, err := strconv.ParseFloat(word, 64); err == nil {
				word = "" // a number has many spellings
			}
			clues = append(clues, []byte(strings.ToLower(word)))
		}
	}
	return clues
}
