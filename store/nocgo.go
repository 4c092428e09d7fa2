//go:build !cgo

package store

// Without cgo the SQLite driver is a stub. Failing in an import makes the reason
// the only error, where this package's own would bury it.
import _ "github.com/tapwheel/tapwheel/packaging/needcgo"
