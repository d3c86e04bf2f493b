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
	"github.com/argoproj/argo-cd/v2/pkg/apiclient/version"
	"github.com/sirupsen/logrus"
)

// A Client is safe for concurrent use. It connects on first use, and tries again on each call until it has.
type Client struct {
	options ClientOptions

	mu      sync.Mutex
	current *connection
}

// A connection is dialled in the background, since Argo CD's client takes no context. Calls share it even before it is
// ready, so a server that never answers costs one goroutine, however many calls give up on it.
type connection struct {
	endpoint
	// core is nil but under --core.
	core *coreServer
	// dialling ends once the fields below it are set.
	dialling     context.Context
	err          error
	token        string
	applications application.ApplicationServiceClient
	settings     settings.SettingsServiceClient
	accounts     account.AccountServiceClient
	version      version.VersionServiceClient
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
	if conn := c.current; conn != nil && conn.dialling.Err() != nil {
		conn.close()
	} else if conn != nil {
		conn.core.stop()
		context.AfterFunc(conn.dialling, conn.close)
	}
	c.current = nil
}

// call makes one request within the timeout.
func call[T any](ctx context.Context, c *Client, request func(context.Context, *connection) (T, error)) (result T, err error) {
	conn, err := c.connection()
	if err != nil {
		return result, err
	}
	limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	select {
	case <-limited.Done():
		return result, cmp.Or(ctx.Err(), conn.unreachable(limited, noAnswer))
	case <-conn.dialling.Done():
	}
	if conn.err != nil {
		return result, conn.explainDial(limited)
	}
	if result, err = request(limited, conn); err != nil {
		return result, cmp.Or(ctx.Err(), conn.explain(limited, err))
	}
	return result, nil
}

// connection returns the current one, or starts another if that has failed.
func (c *Client) connection() (*connection, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil || c.current.dialling.Err() != nil && c.current.err != nil {
		options, server, err := c.options.resolve()
		if err != nil {
			return nil, err
		}
		var core *coreServer
		if server == coreEndpoint {
			if core, err = startCoreServer(c.options); err != nil {
				return nil, err
			}
			options = core.options()
		}
		dialling, done := context.WithCancel(context.Background())
		c.current = &connection{endpoint: server, core: core, dialling: dialling}
		go c.current.dial(options, done)
	}
	return c.current, nil
}

// Argo CD's client logs to logrus's global logger. It calls Fatal, and offers no way around that, when its gRPC-web
// fallback cannot open a socket or is closed early. Both happen on goroutines that do nothing else.
var containLogrus = sync.OnceFunc(func() {
	logrus.SetOutput(io.Discard)
	logrus.StandardLogger().ExitFunc = func(int) { runtime.Goexit() }
})

func (c *connection) dial(options *apiclient.ClientOptions, done func()) {
	defer done()
	defer func() {
		if c.err != nil {
			c.close()
		}
	}()
	if c.err = c.preflight(); c.err != nil {
		return
	}
	containLogrus()
	c.err = errors.New("gRPC failed, and gRPC-web needs a temporary directory that can hold a socket") // what Fatal leaves
	client, err := apiclient.NewClient(options)
	if c.err = err; err != nil {
		return
	}
	c.token = client.ClientOptions().AuthToken
	c.applications = open(c, client.NewApplicationClient)
	c.settings = open(c, client.NewSettingsClient)
	c.accounts = open(c, client.NewAccountClient)
	c.version = open(c, client.NewVersionClient)
}

func (c *connection) preflight() error {
	if c.core != nil {
		return c.core.await()
	}
	// gRPC without TLS would try a TLS server again and again, with no error.
	if c.plainText && !c.grpcWeb {
		if speaksTLS, _ := c.handshake(context.Background()); speaksTLS {
			return errors.New("the server uses TLS")
		}
	}
	return nil
}

// open connects to one of the API's services, unless an earlier one has failed.
func open[T any](c *connection, newService func() (io.Closer, T, error)) (service T) {
	var closer io.Closer
	if c.err == nil {
		closer, service, c.err = newService()
	}
	if c.err == nil {
		c.closers = append(c.closers, closer)
	}
	return service
}

func (c *connection) close() {
	for _, closer := range c.closers {
		closer.Close()
	}
	c.closers = nil
	c.core.stop()
}
