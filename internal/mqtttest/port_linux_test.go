package mqtttest

import (
	"net"
	"testing"
)

func TestFreeAddrIsGivenOnceAndCanBeListenedOn(t *testing.T) {
	given := map[string]bool{}
	for range 500 {
		address := FreeAddr(t)
		if given[address] {
			t.Fatalf("%s was given twice", address)
		}
		given[address] = true
	}
	address := FreeAddr(t)
	for range 2 {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
	}
}
