package broker

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestOnlyTheGatewaysOwnUsersNeedNoLogin(t *testing.T) {
	if url := os.Getenv("CONNECT_TO"); url != "" {
		mqtttest.Connect(t, url)
		return
	}
	b := start(t, options(nil))
	mqtttest.Connect(t, b.URL())
	if os.Geteuid() != 0 {
		return // only root can play another user
	}
	stranger := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	stranger.Dir, stranger.Env = "/", []string{"CONNECT_TO=" + b.URL()}
	stranger.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if output, err := stranger.CombinedOutput(); !strings.Contains(string(output), "not Authorized") {
		t.Errorf("a stranger got %v: %s", err, output)
	}
}

func TestGroupMembersNeedNoLogin(t *testing.T) {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	group, _ := strconv.Atoi(nobody.Gid)
	const gateway, unknown = 4242, 4243
	if !mayControl(uid, gateway, group) || !mayControl(0, gateway, gateway) || !mayControl(gateway, gateway, gateway) {
		t.Error("a member, root or the gateway's user is refused")
	}
	if mayControl(uid, gateway, gateway) || mayControl(unknown, gateway, group) {
		t.Error("a stranger is let in")
	}
}

func TestClientThatHasClosedIsNobody(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	client, err := net.Dial("tcp", address.String())
	if err != nil {
		t.Fatal(err)
	}
	if err := checkPeer(client.LocalAddr(), address); err != nil {
		t.Error(err)
	}
	client.Close()
	if checkPeer(client.LocalAddr(), address) == nil || checkPeer(listener.Addr(), address) == nil {
		t.Error("a closed socket, or a listener, passes for a client")
	}
}
