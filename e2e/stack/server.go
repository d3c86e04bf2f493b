//go:build e2e

package stack

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftrules/driftrules/e2e/process"
)

const (
	loopback = "127.0.0.1"

	// patience is generous because a busy machine is no reason to fail. Only a failing wait takes this long.
	patience     = 3 * time.Minute
	pollInterval = 100 * time.Millisecond
)

var httpClient = &http.Client{Timeout: patience}

// Server is a long-running process whose output goes to a log file.
type Server struct {
	*process.Process
	Name string

	log string
	// essential says that nothing is worth waiting for once this process has ended.
	essential bool
}

// Start starts cmd, to be killed with the stack at the latest.
func (c *Cluster) Start(name string, cmd *exec.Cmd) (*Server, error) {
	return c.start(&Server{Name: name}, cmd)
}

func (c *Cluster) startEssential(name string, cmd *exec.Cmd) error {
	_, err := c.start(&Server{Name: name, essential: true}, cmd)
	return err
}

func (c *Cluster) start(server *Server, cmd *exec.Cmd) (*Server, error) {
	log, err := os.CreateTemp(c.path("logs"), server.Name+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	server.log = log.Name()
	cmd.Stdout, cmd.Stderr = log, log
	if server.Process, err = process.Start(cmd); err != nil {
		return nil, fmt.Errorf("starting %s: %w", server.Name, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.servers = append(c.servers, server)
	return server, nil
}

// Servers returns all that were started, ended ones too.
func (c *Cluster) Servers() []*Server {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.servers)
}

// Log returns all that the server has printed so far.
func (s *Server) Log() string {
	log, err := os.ReadFile(s.log)
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// Tail returns the last few lines of the log that hold text.
func (s *Server) Tail(text string) string {
	const most = 20
	var lines []string
	for line := range strings.Lines(s.Log()) {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-most):], "")
}

// Final marks an error that no more waiting will fix, so that Await returns it at once.
func Final(err error) error { return finalError{err} }

type finalError struct{ error }

// Await calls check until it returns nil. It gives up after a long while, or as soon as the stack has broken.
func (c *Cluster) Await(what string, check func() error) error {
	deadline := time.Now().Add(patience)
	for {
		err := check()
		if err == nil {
			return nil
		}
		if errors.As(err, new(finalError)) {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		for _, server := range c.Servers() {
			if server.essential && server.Exited() {
				return fmt.Errorf("waiting for %s: %w", what, server.ended())
			}
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %s for %s: %w", patience, what, err)
		}
		time.Sleep(pollInterval)
	}
}

func (s *Server) ended() error { return fmt.Errorf("%s has ended:\n%s", s.Name, s.Tail("")) }

func (c *Cluster) awaitHealthy(name string, client *http.Client, url string) error {
	return c.Await(name, func() error {
		_, err := get(client, url, "")
		return err
	})
}

func (c *Cluster) awaitListener(name string, address netip.AddrPort) error {
	return c.Await(name, func() error { return dial("tcp", address.String()) })
}

func dial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// get returns the body of a response with status 200.
func get(client *http.Client, url, token string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s: %s", url, response.Status, body)
	}
	return body, err
}

// reserve fills each variable with a free loopback address.
func reserve(addresses ...*netip.AddrPort) (err error) {
	for _, address := range addresses {
		if *address, err = process.FreeAddress(); err != nil {
			return err
		}
	}
	return nil
}

func port(address netip.AddrPort) string { return strconv.Itoa(int(address.Port())) }
