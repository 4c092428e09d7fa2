package main

import (
	"slices"

	"github.com/spf13/cobra"
)

// target is the one device, or with --group the one group, that a command names.
type target struct {
	name    string
	isGroup bool
}

// groupFlag holds the names given as --group=NAME. It poses as a count, which
// may stand without a value, and which help then shows with no default.
type groupFlag []string

// bareFlag is what a count gets when it has no value. No group has that name.
const bareFlag = "+1"

func (*groupFlag) Type() string   { return "count" }
func (*groupFlag) String() string { return "" }

func (g *groupFlag) Set(name string) error {
	if name != bareFlag {
		*g = append(*g, name)
	}
	return nil
}

// takenBy makes cmd fill in the target. "--group NAME" and "NAME --group" both work.
func (t *target) takenBy(cmd *cobra.Command, help string) *cobra.Command {
	var groups groupFlag
	flag := cmd.Flags().VarPF(&groups, "group", "", "name a `GROUP`, not a device: "+help)
	flag.NoOptDefVal = bareFlag
	cmd.Args = func(_ *cobra.Command, args []string) error {
		names := slices.Concat(args, groups)
		if len(names) != 1 || names[0] == "" {
			return usagef("name one device, or one group with --group")
		}
		t.name, t.isGroup = names[0], flag.Changed
		return nil
	}
	return cmd
}

func (t *target) payload() payload {
	if t.isGroup {
		return payload{"group": t.name}
	}
	return payload{"device": t.name}
}

func (t *target) String() string {
	if t.isGroup {
		return "group " + t.name
	}
	return t.name
}
