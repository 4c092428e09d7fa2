package service

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// listed gives the table with its times in the gateway's zone.
func (s *Service) listed(list func(time.Time) discovery.Listing) discovery.Listing {
	listing, zone := list(time.Now()), s.Gateway.Now().Location()
	for _, plug := range listing.Plugs {
		if plug.PressedAt != nil {
			*plug.PressedAt = plug.PressedAt.In(zone)
		}
	}
	listing.At = listing.At.In(zone)
	return listing
}

func (s *Service) found(Call) (any, *api.Error)      { return s.listed(s.Finder.List), nil }
func (s *Service) awaitPress(Call) (any, *api.Error) { return s.listed(s.Finder.Wait), nil }

func (s *Service) countFound(Call) (any, *api.Error) {
	return map[string]int{"waiting": s.Finder.List(time.Now()).Waiting()}, nil
}

// adopt adds a device on a plug that was found, and owes that plug an off. It
// changes a device that exists only if the query has its etag as if_match.
func (s *Service) adopt(c Call) (any, *api.Error) {
	payload, refusal := c.payload()
	request, malformed := protocol.Parse(api.VerbDevice, payload)
	if refusal = cmp.Or(refusal, malformed); refusal != nil {
		return nil, refusal
	}
	var change api.SetDevice
	plain := false
	if len(request.Changes) == 1 {
		change, plain = request.Changes[0].(api.SetDevice)
	}
	if !plain {
		return nil, api.Refusal(api.CodeInvalid, "", "found.one")
	}
	var details devices.Details
	for _, field := range devices.Fields {
		_ = field.Set(&details, change.Details[field.Key]) // the parser has checked it
	}
	if profile := s.Gateway.Site(0).Profiles[details.Profile]; profile != nil && profile.UsesID() {
		if details.Topic != string(change.Device) {
			return nil, api.Refusal(api.CodeInvalid, "device", "found.own_id", details.Topic)
		}
		delete(change.Details, devices.KeyTopic)
	}
	change.Adopted = true
	request.Changes[0] = api.Expecting(api.ETag(c.Query("if_match")), change)
	return <-s.Gateway.Submit(request.By(c.Actor)), nil
}

// settle switches off a plug that a press left on, or with off unset takes it to be someone else's.
func (s *Service) settle(c Call) (any, *api.Error) {
	var asked struct {
		discovery.Plug
		Off bool `json:"off"`
	}
	payload, refusal := c.payload()
	if refusal = cmp.Or(refusal, Invalid("", json.Unmarshal(payload, &asked))); refusal != nil {
		return nil, refusal
	}
	if !s.Finder.Settle(time.Now(), asked.Address(), asked.Off) {
		return nil, api.Refusal(api.CodeNotFound, "", "found.missing", clip(asked.Topic))
	}
	return nil, nil
}
