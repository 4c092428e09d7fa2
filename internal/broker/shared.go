package broker

import (
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/discovery"
)

// anyGateway stands for the gateway's prefix in what devices may do, so that
// one can still be switched off after the gateway's id has changed.
var anyGateway = api.TopicsOf("+")

// extraLevels is how much deeper than its profile's example a plug's topic may
// lie. A filter cannot say "any number of levels" in its middle.
const extraLevels = 2

// sharedAccess lets a login publish every profile's reports and read its commands.
func sharedAccess(profiles []*devices.Profile) (a Access) {
	var orders []string
	var variants []*devices.Profile
	for _, p := range profiles {
		variants = append(variants, p.Variants()...)
	}
	for _, p := range variants {
		deepest := 1
		if !p.UsesID() {
			deepest = devices.Levels(p.Spec.TopicExample) + extraLevels
		}
		for n := 1; n <= deepest; n++ {
			a.Write = append(a.Write, reportFilters(p, n)...)
			a.Read = append(a.Read, commandBranch(p, n))
			orders = append(orders, p.CommandTopic(wildcards(n)))
			if query, asks := p.Query(&devices.Command{Topic: wildcards(n)}); asks {
				a.Read, orders = append(a.Read, query.Topic), append(orders, query.Topic)
			}
			sets, asks := upkeepFilters(p, n)
			a.Read = append(append(a.Read, sets...), asks...)
		}
		a.Read = append(a.Read, wideSubscriptions(p)...)
	}
	a.Write = append(a.Write, discovery.Announcements...)
	a.Read, orders = append(a.Read, discovery.Questions...), append(orders, discovery.Questions...)
	// A report of one profile may be a command of another, at any depth.
	longest := 0
	for _, filter := range a.Write {
		longest = max(longest, devices.Levels(filter))
	}
	for _, p := range variants {
		for n := 1; n <= longest && (n == 1 || !p.UsesID()); n++ {
			sets, _ := upkeepFilters(p, n)
			sets = slices.DeleteFunc(sets, func(filter string) bool { return coversReport(p, filter) })
			a.DenyWrite = append(append(a.DenyWrite, sets...), commandBranch(p, n))
		}
	}
	for _, filters := range []*[]string{&a.Write, &a.DenyWrite, &a.Read, &orders} {
		slices.Sort(*filters)
		*filters = slices.Compact(*filters) // channels have most of theirs in common
	}
	a.DenyRead = slices.DeleteFunc(slices.Clone(a.Write), func(report string) bool {
		return slices.ContainsFunc(orders, func(order string) bool { return server.SubjectsCollide(subject(report), subject(order)) })
	})
	for _, filters := range [][]string{a.Write, a.DenyWrite, a.Read, a.DenyRead} {
		for i, filter := range filters {
			if parts := strings.SplitN(filter, "/", 3); len(parts) == 3 && parts[0] == "tapwheel" {
				filters[i] = string(anyGateway) + "/" + parts[2]
			}
		}
	}
	return a
}

// upkeepFilters matches the timers and settings of plugs whose topics have n levels.
func upkeepFilters(p *devices.Profile, n int) (sets, asks []string) {
	if p.Spec.RootLevels != 0 && p.Root(wildcards(n)) == "" {
		return nil, nil
	}
	return p.UpkeepTopics(wildcards(n))
}

// coversReport says that to deny a filter would silence one of a profile's own reports.
func coversReport(p *devices.Profile, filter string) bool {
	for n := 1; n <= devices.Levels(filter); n++ {
		if slices.ContainsFunc(reportFilters(p, n), func(report string) bool { return server.SubjectMatchesFilter(subject(report), subject(filter)) }) {
			return true
		}
	}
	return false
}

// reportFilters matches the reports of plugs whose topics have n levels. A
// report on the bare topic would match everything, so it is kept to the root of
// the profile's example, and to one level more than that example has.
func reportFilters(p *devices.Profile, n int) (filters []string) {
	root := p.Root(p.Spec.TopicExample)
	for _, filter := range p.ShapeOf(wildcards(n)).Filters() {
		switch depth := devices.Levels(filter); {
		case filter != wildcards(depth):
			filters = append(filters, filter)
		case root != "" && depth > devices.Levels(root) && depth <= devices.Levels(p.Spec.TopicExample)+1:
			filters = append(filters, root+"/"+wildcards(depth-devices.Levels(root)))
		}
	}
	return filters
}

// commandBranch matches the commands of plugs whose topics have n levels, and
// all else from the level at which they part from the reports: firmware takes
// orders on more topics than a profile names, such as cmnd/T/Backlog and T/set/state.
func commandBranch(p *devices.Profile, n int) string {
	command, reports := p.CommandTopic(wildcards(n)), p.ShapeOf(wildcards(n)).Filters()
	branch := ""
	for level := range strings.SplitSeq(command, "/") {
		branch += level + "/"
		if level != "+" && !slices.ContainsFunc(reports, func(report string) bool { return strings.HasPrefix(report+"/", branch) }) {
			return branch + "#"
		}
	}
	return command
}

// wideSubscriptions serves firmware that hears its commands through one
// wildcard: under the fixed start of its topics, or under a bridge's root.
func wideSubscriptions(p *devices.Profile) (filters []string) {
	if start, _, _ := strings.Cut(p.CommandTopic("+"), "+"); start != "" {
		filters = append(filters, start+"#")
	}
	if root := p.Root(p.Spec.TopicExample); root != "" && slices.Contains(p.ShapeOf("+").Filters(), "+") {
		filters = append(filters, root+"/#")
	}
	return filters
}

func wildcards(n int) string { return strings.Repeat("+/", n-1) + "+" }
