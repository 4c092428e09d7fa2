package sheet

import (
	"github.com/tapwheel/tapwheel/internal/workbook"
	"github.com/tapwheel/tapwheel/words"
)

// The limits of a sheet.
const (
	MaxBytes         = 32 << 20
	MaxUnzippedBytes = 256 << 20 // of a workbook
	MaxRows          = 300_000   // that are not empty
	MaxColumns       = 100
	MaxProblems      = 10_000 // that are listed, and as many warnings

	maxLineBytes = 64 << 10
)

// The lower limits of an upload. The gateway itself reads it, and may have only 256 MiB.
const (
	MaxUploadBytes = 8 << 20
	MaxUploadRows  = 12_000
	MaxUploadCells = 250_000 // that hold something
	MaxUploadText  = 2 << 20 // bytes in those cells
)

// allowance is the limits on one file, and what it has used of them on all its tabs.
type allowance struct {
	upload     bool
	bytes      int
	workbook   workbook.Limits
	most, used amount
}

type amount struct{ rows, cells, text int }

func newAllowance(upload bool) *allowance {
	if upload {
		return &allowance{upload: true, bytes: MaxUploadBytes, most: amount{MaxUploadRows, MaxUploadCells, MaxUploadText},
			workbook: workbook.Limits{UnzippedBytes: 64 << 20, TableBytes: 16 << 20}}
	}
	return &allowance{bytes: MaxBytes, most: amount{MaxRows, 20_000_000, MaxUnzippedBytes},
		workbook: workbook.Limits{UnzippedBytes: MaxUnzippedBytes, TableBytes: 2 * MaxUnzippedBytes}}
}

func (a *allowance) spend(more amount) error {
	a.used = amount{a.used.rows + more.rows, a.used.cells + more.cells, a.used.text + more.text}
	switch {
	case a.used.rows > a.most.rows:
		return a.exceeded("sheet.limit.rows", a.most.rows)
	case a.used.cells > a.most.cells:
		return a.exceeded("sheet.limit.cells", a.most.cells)
	case a.used.text > a.most.text:
		return a.exceeded("sheet.limit.text", a.most.text>>20)
	}
	return nil
}

func (a *allowance) exceeded(kind words.Kind, args ...any) error {
	if a.upload {
		return words.Say("sheet.limit.upload", words.Say(kind, args...))
	}
	return words.Say(kind, args...)
}
