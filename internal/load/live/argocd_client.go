// Package live reads what is running: Applications from the Argo CD API, logged in as the argocd CLI is, and
// objects from a kubeconfig's cluster. It changes nothing, and every error is one line that names the cause.
package live

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/account"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/application"
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/settings"
	"github.com/sirupsen/logrus"
)

// A Client is safe for concurrent use. It connects on first use, and tries again on each call until it has.
type Client struct {
	options ClientOptions

	mu         sync.Mutex
	connection *connection
}

type connection struct {
	server       string
	applications application.ApplicationServiceClient
	settings     settings.SettingsServiceClient
	accounts     account.AccountServiceClient
	closers      []io.Closer
}

// NewClient returns a client, which the caller closes.
func NewClient(options ClientOptions) *Client {
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	return &Client{options: options}
}

// Close ends the connection, if there is one.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.connection.close()
	c.connection = nil
}

func (c *connection) close() {
	if c == nil {
		return
	}
	for _, closer := range c.closers {
		closer.Close()
	}
}

// call makes one request within the timeout.
func call[T any](ctx context.Context, c *Client, request func(context.Context, *connection) (T, error)) (T, error) {
	var none T
	conn, err := c.connect(ctx)
	if err != nil {
		return none, err
	}
	limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	result, err := request(limited, conn)
	if err != nil {
		return none, cmp.Or(ctx.Err(), explain(conn.server, err))
	}
	return result, nil
}

// muteLogrus keeps Argo CD's client from printing, and its log.Fatal from ending more than the goroutine that dials.
var muteLogrus = sync.OnceFunc(func() {
	logrus.SetOutput(io.Discard)
	logrus.StandardLogger().ExitFunc = func(int) { runtime.Goexit() }
})

// connect dials in the background, since Argo CD's client takes no context and would wait for ever.
func (c *Client) connect(ctx context.Context) (*connection, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connection != nil {
		return c.connection, nil
	}
	muteLogrus()
	options, server, err := c.options.resolve()
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()

	conn, dialed := &connection{server: server}, make(chan error, 1)
	go func() {
		// The client's one log.Fatal is for the socket of its gRPC-web fallback.
		err := errors.New("gRPC failed, and gRPC-web needs a temporary directory that can hold a socket")
		defer func() { dialed <- err }()
		err = conn.dial(options)
	}()
	select {
	case err := <-dialed:
		if err != nil {
			conn.close()
			return nil, unreachable(server, err.Error())
		}
		c.connection = conn
		return conn, nil
	case <-limited.Done():
		go func() {
			<-dialed
			conn.close()
		}()
		return nil, cmp.Or(ctx.Err(), unreachable(server, noAnswer))
	}
}

func (c *connection) dial(options *apiclient.ClientOptions) error {
	client, err := apiclient.NewClient(options)
	if err != nil {
		return err
	}
	if c.applications, err = open(c, client.NewApplicationClient); err != nil {
		return err
	}
	if c.settings, err = open(c, client.NewSettingsClient); err != nil {
		return err
	}
	c.accounts, err = open(c, client.NewAccountClient)
	return err
}

func open[T any](c *connection, newService func() (io.Closer, T, error)) (T, error) {
	closer, service, err := newService()
	if err == nil {
		c.closers = append(c.closers, closer)
	}
	return service, err
}
