// Package people knows who may use a gateway, and by which secrets.
//
// They are kept in a file beside the database and never in a backup, so that no
// restore brings back a person who was removed, or a link that was used.
package people

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

const (
	maxName   = 64
	maxGroups = 32
)

// Role is what a person may do.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"
	Operator Role = "operator"
	Admin    Role = "admin"
)

var permissions = map[Role]api.Permission{Viewer: api.Read, Operator: api.Operate, Admin: api.Administer}

// Person is a name with a role. Whoever holds the gateway's own token has no name.
type Person struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Groups, unless empty, are the only ones whose devices an operator may switch.
	Groups []devices.GroupName `json:"groups,omitempty"`
}

// Actor is the person, calling by one way in.
func (p Person) Actor(source store.Source) api.Actor {
	actor := api.Admin(source)
	actor.Name, actor.May, actor.Groups = p.Name, permissions[p.Role], p.Groups
	return actor
}

// Of gives the person that an actor is.
func Of(actor api.Actor) Person {
	p := Person{Name: actor.Name, Groups: actor.Groups}
	for role, may := range permissions {
		if may == actor.May {
			p.Role = role
		}
	}
	return p
}

// Checked gives the person as stored, or says what is wrong.
func (p Person) Checked() (Person, *api.Error) {
	p.Name, p.Groups = tidy(p.Name), slices.Compact(slices.Sorted(slices.Values(p.Groups)))
	switch {
	case p.Name == "" || utf8.RuneCountInString(p.Name) > maxName || devices.CheckLabel(p.Name) != nil:
		return p, api.Refusal(api.CodeInvalid, "name", "people.bad_name", maxName)
	case permissions[p.Role] == 0:
		return p, api.Refusal(api.CodeInvalid, "role", "people.bad_role")
	case len(p.Groups) > 0 && p.Role != Operator:
		return p, api.Refusal(api.CodeInvalid, "group", "people.not_operator")
	case len(p.Groups) > maxGroups:
		return p, api.Refusal(api.CodeTooLarge, "group", "people.many_groups", maxGroups)
	}
	for _, group := range p.Groups {
		if err := devices.CheckName(string(group)); err != nil {
			return p, api.Refusal(api.CodeInvalid, "group", "people.bad_group", err)
		}
	}
	return p, nil
}

// tidy makes one name of those that look the same.
func tidy(name string) string { return norm.NFC.String(strings.Join(strings.Fields(name), " ")) }
