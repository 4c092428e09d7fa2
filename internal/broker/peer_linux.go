package broker

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"
)

// socketID, socketQuery and socketAnswer are the structures of sock_diag(7),
// each with its netlink header.
type socketID struct {
	FromPort, ToPort [2]byte
	From, To         [16]byte
	Interface        uint32
	Cookie           uint64
}

type socketQuery struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                [2]byte
	States           uint32
	ID               socketID
}

type socketAnswer struct {
	Header     unix.NlMsghdr
	_          [4]byte
	ID         socketID
	_          [3]uint32
	UID, Inode uint32
}

// socketOwner asks the kernel which user holds the client's end of a TCP
// connection within this machine.
func socketOwner(client, broker netip.AddrPort) (uid int, err error) {
	query := socketQuery{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0), ID: socketID{Cookie: ^uint64(0)}}
	query.Header = unix.NlMsghdr{Len: uint32(binary.Size(query)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if client.Addr().Unmap().Is4() {
		query.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(query.ID.FromPort[:], client.Port())
	binary.BigEndian.PutUint16(query.ID.ToPort[:], broker.Port())
	copy(query.ID.From[:], client.Addr().Unmap().AsSlice())
	copy(query.ID.To[:], broker.Addr().Unmap().AsSlice())
	answer, err := askKernel(query)
	if err != nil {
		return 0, err
	}
	// For a connection that has gone, the kernel gives an error, a listener on
	// the same port, or a remnant with no file, which may pass for root's.
	if answer.Header.Type != unix.SOCK_DIAG_BY_FAMILY || answer.ID.ToPort != query.ID.ToPort || answer.Inode == 0 {
		return 0, errors.New("the kernel knows of no such open socket")
	}
	return int(answer.UID), nil
}

func askKernel(query socketQuery) (answer socketAnswer, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return answer, err
	}
	defer unix.Close(fd)
	message, err := binary.Append(nil, binary.NativeEndian, query)
	if err != nil {
		return answer, err
	}
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return answer, err
	}
	message = make([]byte, binary.Size(answer))
	if _, _, err := unix.Recvfrom(fd, message, unix.MSG_DONTWAIT); err != nil { // the kernel answers within the send
		return answer, err
	}
	_, err = binary.Decode(message, binary.NativeEndian, &answer)
	return answer, err
}
