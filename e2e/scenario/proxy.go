//go:build e2e

package scenario

import (
	"context"
	"io"
	"net"

	"github.com/driftrules/driftrules/e2e/process"
)

// Proxy is a way to the Argo CD API that can be cut, so that one client sees an outage while all others carry on.
type Proxy struct {
	// Address stands in for the API's.
	Address string

	s        *Scenario
	listener net.Listener
	drop     context.CancelFunc
}

// ProxyArgoCD returns a working Proxy.
func (s *Scenario) ProxyArgoCD() *Proxy {
	s.t.Helper()
	address, err := process.FreeAddress()
	s.must(err)
	p := &Proxy{Address: address.String(), s: s}
	p.Restore()
	s.t.Cleanup(p.Cut)
	return p
}

// Cut drops the open connections and refuses new ones.
func (p *Proxy) Cut() {
	p.listener.Close()
	p.drop()
}

// Restore undoes Cut.
func (p *Proxy) Restore() {
	p.s.t.Helper()
	listener, err := net.Listen("tcp", p.Address)
	p.s.must(err)
	ctx, drop := context.WithCancel(context.Background())
	p.listener, p.drop = listener, drop
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go forward(ctx, client, p.s.Stack.Address)
		}
	}()
}

// forward joins client to address until either side, or ctx, ends.
func forward(ctx context.Context, client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, done := context.WithCancel(ctx)
	defer done()
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // however it ends, the connection is over
		done()
	}
	go pump(client, server)
	go pump(server, client)
	<-ctx.Done()
}
