//go:build unix

package process

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
)

// These ports lie below the range from which the kernel picks for outgoing connections and for port 0.
const firstPort, lastPort = 20000, 32000

// claims keeps the sockets from being closed by the garbage collector.
var claims sync.Map

// FreeAddress returns a loopback address on which a child can listen for TCP.
// It holds the UDP port of the same number until this process ends, so that no other test run picks it meanwhile.
func FreeAddress() (netip.AddrPort, error) {
	loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	for _, offset := range rand.Perm(lastPort - firstPort) {
		address := netip.AddrPortFrom(loopback, uint16(firstPort+offset))
		claim, err := net.ListenPacket("udp", address.String())
		if err != nil {
			continue
		}
		claims.Store(address, claim)
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			conn.Close()
			continue
		}
		return address, nil
	}
	return netip.AddrPort{}, errors.New("no free port on loopback")
}
