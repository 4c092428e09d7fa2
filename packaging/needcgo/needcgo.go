//go:build !cgo

// Package needcgo never compiles, and the compiler's complaint quotes the reason.
package needcgo

const _ int = "tapwheel needs cgo for SQLite: set CGO_ENABLED=1, with a C compiler"
