package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

func foundCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "found",
		Short: "List the plugs that are on the broker and belong to no device",
		Args:  cobra.NoArgs,
		RunE: reading(o, func(cmd *cobra.Command, client control.Client, _ []string) ([]discovery.Plug, error) {
			listing, err := client.Found(cmd.Context())
			if listing.Full {
				cmd.PrintErrln("warning: the list is full, so there may be more")
			}
			return listing.Plugs, err
		}, printFound),
	})
}

func printFound(plugs []discovery.Plug) {
	if len(plugs) == 0 {
		fmt.Fprintln(stdout, "no plugs are waiting; one appears here once it has connected to the broker")
		return
	}
	rows := [][]string{{"PROFILE", "TOPIC", "CHANNEL", "MODEL", "ONLINE", "PRESSED"}}
	for _, p := range plugs {
		pressed := unknown
		if p.PressedAt != nil {
			pressed = formatInstant(*p.PressedAt)
		}
		if p.LeftOn {
			pressed += " (still on)"
		}
		rows = append(rows, []string{string(p.Profile), p.Topic, cellOf(p.Channel), cellOf(p.Model), yesNo(p.Online), pressed})
	}
	printTable(rows)
}

func adoptCommand(o *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adopt DEVICE",
		Short: "Add the plug whose button is pressed next",
		Long: `Wait for a press on one of the plugs that "found" lists, and add it as DEVICE. It is
then switched off, unless its group's hours want it on. --profile, --topic and --channel
say which plugs count. With --if-match, a device that exists is moved to the plug.`,
		Example: `  tapwheel adopt lobby-1 --name "Lobby, east door" --group halls --circuit east`,
		Args:    cobra.ExactArgs(1),
	}
	described := detailFlags(cmd)
	patience := cmd.Flags().Duration("timeout", 10*time.Minute, "give up after this `DURATION`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := described(args[0])
		parsed, refusal := protocol.Parse(api.VerbDevice, request.encode())
		if refusal != nil {
			return refused(refusal)
		}
		client, err := o.client()
		if err != nil {
			return err
		}
		if _, err := client.Why(cmd.Context(), args[0]); err == nil && o.ifMatch == "" {
			return fmt.Errorf("there is a device %q already; choose another id, or move it to the plug with --if-match", args[0])
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *patience)
		defer cancel()
		plug, err := awaitPress(ctx, cmd, client, parsed.Changes[0].(api.SetDevice).Details)
		if err != nil && ctx.Err() != nil {
			return errors.New("no button was pressed; `tapwheel found` lists the plugs that can be heard")
		} else if err != nil {
			return err
		}
		cmd.PrintErrf("pressed: %s %s\n", plug.Profile, plug.Topic)
		for key, text := range addressOf(plug) {
			request[string(key)] = text
		}
		if plug.Channel != nil {
			request[string(devices.KeyChannel)] = *plug.Channel
		}
		reply, err := client.Adopt(cmd.Context(), request.encode())
		if err == nil {
			err = o.show(cmd, reply, describeDevice)
		}
		if err = cmp.Or(err, stdout.err); err != nil {
			return fmt.Errorf("%w; see that the plug is off", err)
		}
		return nil
	}
	return o.withChange(cmd)
}

func addressOf(plug discovery.Plug) devices.Patch {
	details, patch := devices.Details{Address: plug.Address()}, devices.Patch{}
	for _, field := range devices.Fields {
		if slices.Contains([]devices.Key{devices.KeyProfile, devices.KeyTopic, devices.KeyChannel}, field.Key) {
			patch[field.Key] = field.Get(&details)
		}
	}
	return patch
}

// awaitPress gives the next plug to be pressed that agrees with what was given.
// Of several that are pressed together it takes none.
func awaitPress(ctx context.Context, cmd *cobra.Command, client control.Client, given devices.Patch) (discovery.Plug, error) {
	listing, err := client.AwaitPress(ctx)
	if err == nil {
		cmd.PrintErrf("press the plug's button (%s waiting)\n", count(listing.Waiting(), "plug"))
	}
	// A press is told by being new, since it can reach the list later than its own time says.
	began, seen := listing.At, map[devices.Address]time.Time{}
	for err == nil {
		for _, plug := range listing.Plugs {
			if plug.PressedAt != nil {
				seen[plug.Address()] = *plug.PressedAt
			}
		}
		time.Sleep(300 * time.Millisecond)
		listing, err = client.AwaitPress(ctx)
		pressed := slices.DeleteFunc(slices.Clone(listing.Plugs), func(plug discovery.Plug) bool {
			for key, text := range addressOf(plug) {
				if given[key] != "" && given[key] != text {
					return true
				}
			}
			return plug.PressedAt == nil || !plug.PressedAt.After(began) || plug.PressedAt.Equal(seen[plug.Address()])
		})
		if len(pressed) == 1 {
			return pressed[0], nil
		} else if len(pressed) > 1 {
			cmd.PrintErrf("%s switched at once; press yours again\n", count(len(pressed), "plug"))
		}
	}
	return discovery.Plug{}, err
}
