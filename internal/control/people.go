package control

import (
	"context"
	"net/url"
	"time"

	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/internal/service"
)

// These calls go through a running gateway, which may write where the caller
// may not. With none to reach, they work on the state folder.

func (c Client) reachable(ctx context.Context) bool {
	conn, err := c.dial(ctx, "", "")
	return err == nil && conn.Close() == nil
}

// People lists the people.
func (c Client) People(ctx context.Context, zone *time.Location) ([]people.Listed, error) {
	if !c.reachable(ctx) {
		return people.Open(c.StateDir).List(time.Now().In(zone))
	}
	return get[[]people.Listed](ctx, c, "/console/people")
}

// Invite gives a person a link or a token.
func (c Client) Invite(ctx context.Context, asked service.Invitation) (service.Invited, error) {
	if !c.reachable(ctx) {
		return asked.Grant(people.Open(c.StateDir), time.Now())
	}
	return post[service.Invited](ctx, c, "/console/people", asked)
}

// RemovePerson ends all that lets a person in.
func (c Client) RemovePerson(ctx context.Context, name string) error {
	if !c.reachable(ctx) {
		return people.Open(c.StateDir).Remove(name)
	}
	_, err := post[any](ctx, c, "/console/people/remove?name="+url.QueryEscape(name), nil)
	return err
}
