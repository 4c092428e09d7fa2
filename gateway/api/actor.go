package api

import (
	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Permission is what a read or a write needs. Each includes those before it.
type Permission uint8

// The permissions. The zero value allows nothing, and nobody has it as a need.
const (
	Read       Permission = iota + 1
	Operate               // override, lock and unlock
	Administer            // everything else
)

// Actor is who makes a request.
type Actor struct {
	Source store.Source
	// Name is empty unless a person is known.
	Name     string
	Language words.Language
	May      Permission
	// Groups, unless empty, are the only ones whose devices the actor may change.
	Groups []devices.GroupName
}

// Admin is an actor who may do everything, has no name, and reads English.
func Admin(source store.Source) Actor {
	return Actor{Source: source, Language: words.English, May: Administer}
}

// Lacks refuses an actor who does not have a permission, and is otherwise nil.
func (a Actor) Lacks(need Permission) *Error {
	if need == 0 || a.May < need {
		return Refusal(CodeForbidden, "", "service.forbidden")
	}
	return nil
}
