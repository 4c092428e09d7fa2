package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/fleet"
)

func fleetCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "fleet [GATEWAY]...",
		Short: "Show every gateway's status, from the broker",
		Long: `Show the status that each gateway left on the cloud broker, or on the local one if
there is no [cloud]. OFFLINE and UNCONFIRMED count devices with that alert. "-" is none or unknown.
Name the gateways if the broker, like AWS IoT, gives a wildcard no retained messages.`,
		Example: "  tapwheel fleet\n  tapwheel fleet site-1 site-2 --json",
		RunE: func(cmd *cobra.Command, ids []string) error {
			for _, id := range ids {
				if err := devices.CheckName(id); err != nil {
					return usagef("gateway id: %w", err)
				}
			}
			cfg, err := o.config()
			if err != nil {
				return err
			}
			gateways, err := readFleet(cmd.Context(), cfg, ids)
			if err != nil {
				return err
			}
			if len(gateways) == 0 {
				cmd.PrintErrln("the broker gave no status; check that this login may read tapwheel/+/status, or name the gateways, as AWS IoT needs")
			}
			present(o, gateways, printFleet)
			return nil
		},
	})
}

func readFleet(ctx context.Context, cfg *config.Config, ids []string) ([]fleet.Gateway, error) {
	via := cfg.RequestLink()
	if cfg.Cloud == nil && cfg.Local.URL == "" {
		if len(cfg.Local.Logins) > 0 || cfg.Local.CertFile != "" {
			return readOwnGateway(ctx, cfg, ids)
		}
		via.URLs = []string{"mqtt://" + cfg.Local.Listen}
	}
	layout, ok := fleet.LayoutOf(cfg.RequestTopics(), cfg.ID)
	if !ok {
		return nil, fmt.Errorf("cloud.prefix: has no level that is the id, %s, so other gateways' topics are unknown; give --config a file whose prefix has one", cfg.ID)
	}
	return fleet.Read(ctx, via, layout, ids)
}

// readOwnGateway stands in for a guarded embedded broker, to which the
// configuration holds no key, and which serves only its own gateway.
func readOwnGateway(ctx context.Context, cfg *config.Config, ids []string) ([]fleet.Gateway, error) {
	if i := slices.IndexFunc(ids, func(id string) bool { return id != cfg.ID }); i >= 0 {
		return nil, fmt.Errorf("the embedded broker serves only %s; to see %s, set [cloud] to its broker", cfg.ID, ids[i])
	}
	status, err := clientOf(cfg).Status(ctx)
	if err != nil {
		return nil, err
	}
	g := status.Gateway
	return []fleet.Gateway{{ID: g.ID, Online: &g.Online, Version: &g.Version, Devices: &g.Devices, AlertCounts: g.AlertCounts}}, nil
}

func printFleet(gateways []fleet.Gateway) {
	rows := [][]string{{"GATEWAY", "ONLINE", "VERSION", "DEVICES", "OFFLINE", "UNCONFIRMED", "OTHER ALERTS"}}
	for _, g := range gateways {
		online, offline, unconfirmed := string(g.Problem), unknown, unknown
		if g.Online != nil {
			online = yesNo(*g.Online)
		}
		if g.AlertCounts != nil {
			offline, unconfirmed = strconv.Itoa(g.AlertCounts[api.AlertOffline]), strconv.Itoa(g.AlertCounts[api.AlertUnconfirmed])
		}
		rows = append(rows, []string{g.ID, online, cellOf(g.Version), cellOf(g.Devices), offline, unconfirmed, otherAlertsCell(g.AlertCounts)})
	}
	printTable(rows)
}

func otherAlertsCell(counts map[api.AlertKind]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		if kind != api.AlertOffline && kind != api.AlertUnconfirmed && counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", kind, counts[kind]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), unknown)
}
