package main

import "github.com/spf13/cobra"

// target is the one device, or with --group the one group, that a command names.
type target struct {
	name    string
	isGroup bool
}

// takenBy makes cmd fill in the target. "--group NAME" and "NAME --group" both work.
func (t *target) takenBy(cmd *cobra.Command, help string) *cobra.Command {
	var group string
	const bare = " "
	cmd.Flags().StringVar(&group, "group", "", help)
	flag := cmd.Flags().Lookup("group")
	flag.NoOptDefVal, flag.Hidden = bare, true
	cmd.Long += "\n\nWith --group, " + help + "."
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if t.isGroup = flag.Changed; t.isGroup && group != bare {
			args = append(args, group)
		}
		if len(args) != 1 {
			return usagef("name one device, or one group with --group")
		}
		t.name = args[0]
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
