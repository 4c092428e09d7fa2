// Command tapwheel runs the gateway, and talks to one that is running.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// The exit statuses besides 0.
const (
	exitFailed = 1
	exitUsage  = 2
)

// subcommands builds the subcommands, in the order that help lists them.
var subcommands = []func(*options) *cobra.Command{
	setupCommand,
	runCommand,
	checkCommand,
	reloadCommand,
	setCommand,
	getCommand,
	deviceCommand,
	foundCommand,
	adoptCommand,
	deleteCommand,
	onCommand,
	offCommand,
	autoCommand,
	lockCommand,
	unlockCommand,
	statusCommand,
	circuitsCommand,
	fleetCommand,
	whyCommand,
	historyCommand,
	reportCommand,
	previewCommand,
	calendarCommand,
	importCommand,
	exportCommand,
	backupCommand,
	restoreCommand,
	clockCommand,
	notifyCommand,
	passwordCommand,
	userCommand,
	tokenCommand,
	versionCommand,
}

// usageError is a command line that could never work, whatever the gateway's state.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// group is a command that only holds others.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " COMMAND", Short: short, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("%s needs a command", name) },
	}
	cmd.AddCommand(members...)
	return cmd
}

func main() {
	var opts options
	understood := false // until a subcommand starts, every error is about the command line
	root := &cobra.Command{
		Use:   "tapwheel",
		Short: "Switch water dispensers on weekly schedules over MQTT",
		Example: `  tapwheel run --demo         watch simulated dispensers switch
  tapwheel set lobby.json     give a running gateway a schedule
  tapwheel status             see what every device is doing`,
		Version:          buildVersion(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { understood = true },
	}
	root.PersistentFlags().StringVar(&opts.configFile, "config", "", "configuration `FILE` (default /etc/tapwheel/config.toml, if it exists)")
	cobra.EnableCommandSorting = false
	for _, build := range subcommands {
		root.AddCommand(build(&opts))
	}

	cmd, err := root.ExecuteC()
	err = cmp.Or(err, stdout.err)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "tapwheel:", err)
	if understood && !errors.As(err, new(usageError)) {
		os.Exit(exitFailed)
	}
	fmt.Fprintf(os.Stderr, "Usage: %s\nRun '%s --help' for more.\n", cmd.UseLine(), cmd.CommandPath())
	os.Exit(exitUsage)
}
