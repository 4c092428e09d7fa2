package service

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/words"
)

// confine refuses changes that reach outside an actor's groups.
func (s *Service) confine(actor api.Actor, changes []api.Change) *api.Error {
	if len(actor.Groups) == 0 {
		return nil
	}
	for _, change := range changes {
		target := change.Target()
		field, group := "group", target.Group
		if target.Device != "" {
			status, refusal := Find(string(target.Device), s.Gateway.DeviceStatus)
			if refusal != nil {
				return refusal
			}
			field, group = "device", *cmp.Or(status.Group, new(devices.GroupName))
		}
		if !slices.Contains(actor.Groups, group) {
			return api.Refusal(api.CodeForbidden, field, "people.confined", words.List(actor.Groups, ", "))
		}
	}
	return nil
}

// Invitation asks for a person's sign-in link, or for a token.
type Invitation struct {
	people.Person
	Token bool `json:"token"`
	// Again asks for a link only if the person is still there.
	Again bool `json:"again"`
	// URL is where the person reaches the console. A link needs it.
	URL string `json:"url"`
}

// Invited has a link or a token, which cannot be had again.
type Invited struct {
	Link     string   `json:"link,omitempty"`
	QR       [][]bool `json:"qr,omitempty"`
	Token    string   `json:"token,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (s *Service) me(c Call) (any, *api.Error) { return people.Of(c.Actor), nil }

func (s *Service) listPeople(Call) (any, *api.Error) {
	all, err := s.People.List(s.Gateway.Now())
	return all, unavailable(err)
}

func (s *Service) invite(c Call) (any, *api.Error) {
	var asked Invitation
	if err := json.NewDecoder(c.Body).Decode(&asked); err != nil {
		return nil, Invalid("", err)
	}
	invited, err := asked.Grant(s.People, s.Gateway.Now())
	if err != nil {
		return nil, refusalOf(err)
	}
	for _, name := range asked.Groups {
		if group, _ := s.Gateway.Group(name); group.Members == 0 {
			invited.Warnings = append(invited.Warnings, words.Say("people.empty_group", name).In(c.Actor.Language))
		}
	}
	return invited, nil
}

// Grant adds the person if the name is new, and makes the link or the token.
func (i Invitation) Grant(registry *people.Registry, now time.Time) (invited Invited, err error) {
	if i.Token {
		invited.Token, err = registry.NewToken(i.Person, now)
		return invited, err
	}
	consoleURL, refusal := people.ConsoleURL(i.URL)
	if refusal != nil {
		return invited, refusal
	}
	invite := registry.Invite
	if i.Again {
		invite = registry.InviteAgain
	}
	code, err := invite(i.Person, now)
	if err != nil {
		return invited, err
	}
	invited.Link = people.Link(consoleURL, code)
	qr, err := people.QR(invited.Link)
	if err == nil {
		invited.QR = qr.Bitmap()
	}
	return invited, err
}

func (s *Service) removePerson(c Call) (any, *api.Error) {
	return nil, refusalOf(s.People.Remove(clip(c.Query("name"))))
}

// refusalOf blames the gateway for an error that is not a refusal already.
func refusalOf(err error) *api.Error {
	if refusal, is := errors.AsType[*api.Error](err); is {
		return refusal
	}
	return unavailable(err)
}
