package broker

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/user"
	"slices"
	"strconv"
)

// checkPeer reports why a client on this machine may not do without a login.
func checkPeer(client net.Addr, broker netip.AddrPort) error {
	address, isTCP := client.(*net.TCPAddr)
	if !isTCP {
		return net.ErrClosed
	}
	uid, err := socketOwner(address.AddrPort(), broker)
	if err != nil {
		return fmt.Errorf("cannot tell which user it is: %w", err)
	}
	if !mayControl(uid, os.Geteuid(), os.Getegid()) {
		return fmt.Errorf("user %d is not root, the gateway's user or in its group; add it to the group, or make logins", uid)
	}
	return nil
}

// mayControl says that a user may open the control socket of a gateway that
// runs as owner and group.
func mayControl(uid, owner, group int) bool {
	if uid == 0 || uid == owner {
		return true
	}
	u, err := user.LookupId(strconv.Itoa(uid))
	if err != nil {
		return false
	}
	groups, err := u.GroupIds()
	return err == nil && slices.Contains(groups, strconv.Itoa(group))
}
