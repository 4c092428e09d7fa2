//go:build !linux

package broker

import (
	"errors"
	"net/netip"
)

func socketOwner(_, _ netip.AddrPort) (uid int, err error) { return 0, errors.ErrUnsupported }
