package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/words"
)

func importCommand(o *options) *cobra.Command {
	var dryRun bool
	var encoding string
	cmd := o.withJSON(&cobra.Command{
		Use:   "import FILE",
		Short: "Take devices and schedules from a spreadsheet",
		Long: `Apply an .xlsx or CSV file, or standard input if FILE is "-": all rows, or none.
The columns are device, name, group, circuit, profile, topic, channel, watts, warmup,
days, on, off, from, to, dates, when, timezone, calendars, ready, enabled, workday_as
and apply, a row a window. Blank times mean the group's schedule; a row with no device
is that schedule. Devices and columns that the sheet lacks are left as they are. Other
columns are left out, and named.`,
		Example: "  tapwheel import site.xlsx --dry-run\n  tapwheel import site.csv --encoding gb18030",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := sheet.CheckEncoding(encoding); err != nil {
				return usagef("--encoding: %v", err)
			}
			content, err := readInput(cmd, args[0], sheet.MaxBytes)
			if err != nil {
				return err
			}
			result, err := o.importSheet(cmd, content, encoding, dryRun)
			if err != nil {
				return err
			}
			return o.showImport(cmd, result.In(words.English))
		},
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().StringVar(&encoding, "encoding", "", "the `NAME` of a CSV file's encoding, such as gb18030 (default UTF-8)")
	return cmd
}

func (o *options) importSheet(cmd *cobra.Command, content []byte, encoding string, dryRun bool) (sheet.Result, error) {
	client, err := o.client()
	if err != nil {
		return sheet.Result{}, err
	}
	work := startProgress(cmd.ErrOrStderr(), "opening the file")
	defer work.stop()
	read := sheet.Read(content, sheet.Options{Encoding: encoding, Progress: func(rows int) { work.say("read %d rows", rows) }})
	work.say("the gateway is working on %d devices and groups", len(read.Entries))
	result, err := client.Import(cmd.Context(), read, dryRun, dryRun || o.json)
	if err != nil && len(read.Problems) > 0 {
		return sheet.Refusal(read.Problems, dryRun), nil // these can be mended with no gateway
	}
	return result, err
}

func (o *options) showImport(cmd *cobra.Command, result sheet.Result) error {
	if o.json {
		printJSON(result)
	} else if result.OK {
		printImport(result)
		noteChanged(cmd, result)
	}
	for _, note := range result.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning.Problem)
	}
	if result.OK {
		return nil
	}
	if len(result.Problems) == 1 {
		return fmt.Errorf("nothing was imported: %w", result.Problems[0])
	}
	return fmt.Errorf("nothing was imported, for %s:\n  %s", count(len(result.Problems), "problem"), words.List(result.Problems, "\n  "))
}

// noteChanged names what an import wrote over, since an old export may undo another's change.
func noteChanged(cmd *cobra.Command, result sheet.Result) {
	var names []string
	for _, change := range result.Changes {
		if !change.Created {
			names = append(names, subjectOf(change))
		}
	}
	if names != nil && !result.DryRun {
		cmd.PrintErrln("note: changed", listDevices(names))
	}
}

func subjectOf(change sheet.Change) string {
	return cmp.Or(string(change.Device), "the schedule of group "+string(change.Group))
}

// printImport lists the changes of a dry run, and counts those of a real one.
func printImport(result sheet.Result) {
	if !result.DryRun {
		fmt.Fprintf(stdout, "%d created, %d changed, %d unchanged\n", result.Created, result.Changed, result.Unchanged)
		return
	}
	for _, change := range result.Changes {
		verb := "change"
		if change.Created {
			verb = "create"
		}
		fmt.Fprintf(stdout, "row %d: %s %s\n", change.Row, verb, subjectOf(change))
		for _, d := range change.Fields {
			from, to := cmp.Or(d.From, "(blank)")+" -> ", cmp.Or(d.To, "(blank)")
			if change.Created {
				from = ""
			}
			if d.Field == sheet.Windows && d.To == "" {
				to = "(none of its own: it follows its group)"
			}
			fmt.Fprintf(stdout, "  %s: %s%s\n", d.Field, from, to)
		}
	}
	fmt.Fprintf(stdout, "dry run: %d to create, %d to change, %d unchanged\n", result.Created, result.Changed, result.Unchanged)
}
