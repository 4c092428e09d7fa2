package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/health"
	"github.com/tapwheel/tapwheel/internal/control"
)

const (
	// lockPatience is how long lock waits for the device to confirm that it is off.
	lockPatience = 10 * time.Second
	// meterPatience is the most that it waits for a fresh reading. A meter that cannot be asked gives one each minute.
	meterPatience = 75 * time.Second
)

func lockCommand(o *options) *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:   "lock DEVICE",
		Short: "Keep a device off for a repair",
		Long: `Keep a device off until it is unlocked, whatever its schedule or its button says.
This fails unless the device confirms within 10 seconds, and its meter, if it has one,
gives a fresh reading that shows no power; the lock stands either way.
A lock is not electrical isolation: unplug the device before opening it.`,
		Example: `  tapwheel lock lobby-1 --note "descaling"`,
		Args:    cobra.ExactArgs(1),
		RunE: using(o.client, func(cmd *cobra.Command, client control.Client, args []string) error {
			asked := time.Now()
			reply, err := client.Request(cmd.Context(), api.VerbLock, payload{"device": args[0], "locked": true, "note": note}.encode())
			if err != nil {
				return err
			}
			var unconfirmed error
			if reply.OK {
				unconfirmed = awaitOff(cmd, client, reply.Status, asked)
			}
			if err := cmp.Or(o.show(cmd, reply, describeDevice), unconfirmed); err != nil {
				return err
			}
			cmd.PrintErrln("locked, and confirmed off. This is not electrical isolation: unplug it before opening it.")
			return nil
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "`TEXT` that says why, shown in the status")
	return o.withChange(cmd)
}

// awaitOff keeps status up to date until the device confirms that it is off, by
// a report since asked, and its meter has had its say.
func awaitOff(cmd *cobra.Command, client control.Client, status *api.DeviceStatus, asked time.Time) error {
	var meterAsked, told bool
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		latest, err := client.Why(cmd.Context(), string(status.Device))
		if err != nil {
			return fmt.Errorf("%s is locked, but may still be on: %w", status.Device, err)
		}
		*status = latest.Status
		confirmed, waited := status.Confirmed && status.Wanted == devices.Off, time.Since(start)
		switch check := latest.PowerCheck; {
		case check == api.PowerAwaited && waited < meterPatience:
			meterAsked = true
		case check == api.PowerUnread && !meterAsked && waited < meterPatience:
			if !told {
				cmd.PrintErrln("waiting for its meter's next reading, which can take a minute")
			}
			told = true
		case check == api.PowerAwaited || check == api.PowerUnread:
			return fmt.Errorf("%s is locked and says off, but its meter has given no fresh reading; treat it as live", status.Device)
		case check == api.PowerFlows && status.Power.Value > health.DrawWatts:
			return fmt.Errorf("%s is locked and says off, but still draws %.0f W; it is LIVE: unplug it", status.Device, status.Power.Value)
		case check == api.PowerFlows:
			return fmt.Errorf("%s is locked and says off, but has lately drawn power while off; treat it as live, and unplug it", status.Device)
		case confirmed && !latest.Heard.Before(asked.Truncate(time.Second)):
			return nil
		case waited < lockPatience:
		case confirmed:
			return fmt.Errorf("%s is locked, and last said off, but its kind of plug cannot be asked again; treat it as live", status.Device)
		default:
			return fmt.Errorf("%s is locked, but has NOT confirmed that it is off; treat it as live", status.Device)
		}
	}
}

func unlockCommand(o *options) *cobra.Command {
	return o.withChange(&cobra.Command{
		Use:   "unlock DEVICE",
		Short: "End a device's lock or fault",
		Long:  "End a device's lock, and any fault that it reported. It may switch on at once.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.send(cmd, api.VerbLock, payload{"device": args[0], "locked": false}.encode(), describeDevice)
		},
	})
}
