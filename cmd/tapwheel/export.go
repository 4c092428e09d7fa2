package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/store"
)

var sheetWriters = map[string]func(io.Writer, sheet.Sheet) error{".csv": sheet.WriteCSV, ".xlsx": sheet.WriteXLSX}

func exportCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "export [FILE]",
		Short: "Write devices and schedules as a spreadsheet",
		Long: `Write every device and schedule in the form that import reads: as CSV on standard
output, or to a FILE that ends in .xlsx or .csv, which is replaced.`,
		Example: "  tapwheel export site.xlsx\n  tapwheel export > site.csv",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			toFile := len(args) == 1 && args[0] != "-"
			write := sheet.WriteCSV
			if toFile {
				if write = sheetWriters[strings.ToLower(filepath.Ext(args[0]))]; write == nil {
					return usagef("give a file name that ends in .xlsx or .csv, not %q", args[0])
				}
			}
			client, err := o.client()
			if err != nil {
				return err
			}
			s, err := client.Export(cmd.Context())
			switch {
			case err != nil:
				return err
			case toFile:
				return o.saveSheet(cmd, args[0], s, write)
			case o.json:
				return writeJSON(stdout, s.Entries)
			}
			return write(stdout, s)
		},
	})
}

func (o *options) saveSheet(cmd *cobra.Command, name string, s sheet.Sheet, write func(io.Writer, sheet.Sheet) error) error {
	work := startProgress(cmd.ErrOrStderr(), "writing the file")
	var content bytes.Buffer
	err := write(&content, s)
	if err == nil {
		err = store.ReplaceFile(name, content.Bytes())
	}
	if work.stop(); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	saved := struct {
		File    string `json:"file"`
		Devices int    `json:"devices"`
		Groups  int    `json:"groups"`
	}{File: name}
	for _, e := range s.Entries {
		if e.Device == "" {
			saved.Groups++
		} else {
			saved.Devices++
		}
	}
	if o.json {
		return writeJSON(stdout, saved)
	}
	_, err = fmt.Fprintf(stdout, "saved %s (%s, %s)\n", name, count(saved.Devices, "device"), count(saved.Groups, "group schedule"))
	return err
}
