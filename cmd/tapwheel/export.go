package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/sheet"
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
				return writeJSON(cmd.OutOrStdout(), s.Entries)
			}
			return write(cmd.OutOrStdout(), s)
		},
	})
}

func (o *options) saveSheet(cmd *cobra.Command, name string, s sheet.Sheet, write func(io.Writer, sheet.Sheet) error) error {
	work := startProgress(cmd.ErrOrStderr(), "writing the file")
	err := replaceSheet(name, func(w io.Writer) error { return write(w, s) })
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
		return writeJSON(cmd.OutOrStdout(), saved)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "saved %s (%s, %s)\n", name, count(saved.Devices, "device"), count(saved.Groups, "group schedule"))
	return err
}

// replaceSheet leaves an earlier file whole unless the new one is, and keeps its permissions.
func replaceSheet(name string, write func(io.Writer) error) error {
	mode := os.FileMode(0o666)
	if old, err := os.Stat(name); err == nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(name), ".tapwheel-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
