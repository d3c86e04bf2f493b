package live

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient/settings"
	"github.com/golang-jwt/jwt/v4"
	"golang.org/x/oauth2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The causes that errors match with errors.Is.
var (
	ErrUnreachable = errors.New("cannot reach Argo CD")
	ErrToken       = errors.New("not logged in to Argo CD")
	ErrPermission  = errors.New("permission denied")
	ErrNotFound    = errors.New("no such Application")
	// ErrNotCompared is for a ComparisonError, an invalid spec, and an Application that is too new.
	ErrNotCompared = errors.New("Argo CD has not compared it") //nolint:staticcheck // a proper name
)

const (
	noAnswer         = "no answer in time"
	handshakeTimeout = 2 * time.Second
)

func (c *connection) explainDial(ctx context.Context) error {
	if _, ok := errors.AsType[*oauth2.RetrieveError](c.err); ok {
		return fmt.Errorf("%w at %s: the token has expired, and renewing it failed; run argocd login", ErrToken, c.name)
	}
	return c.unreachable(ctx, c.err.Error())
}

// explain words the error of a request.
func (c *connection) explain(ctx context.Context, err error) error {
	answer := status.Convert(err)
	message := oneLine(answer.Message())
	switch code := answer.Code(); {
	case code == codes.Unauthenticated:
		return fmt.Errorf("%w at %s: %s; run argocd login, or set ARGOCD_AUTH_TOKEN", ErrToken, c.name, tokenFault(c.token, message))
	case code == codes.PermissionDenied:
		return ErrPermission
	case code == codes.DeadlineExceeded:
		return c.unreachable(ctx, noAnswer)
	// Under gRPC-web a failed HTTP request has no code of its own.
	case code == codes.Unavailable, code == codes.Unknown && !c.answers(ctx):
		return c.unreachable(ctx, message)
	}
	return fmt.Errorf("the Argo CD server at %s answered: %s", c.name, message)
}

// answers makes a request that needs no permission.
func (c *connection) answers(ctx context.Context) bool {
	_, err := c.settings.Get(ctx, &settings.SettingsQuery{})
	return err == nil
}

func tokenFault(token, message string) string {
	var claims jwt.RegisteredClaims
	switch _, _, err := jwt.NewParser().ParseUnverified(token, &claims); {
	case token == "":
		return "there is no token"
	case err == nil && !claims.VerifyExpiresAt(time.Now(), false):
		return "the token has expired"
	}
	return "the token was refused (" + message + ")"
}

func (e endpoint) unreachable(ctx context.Context, cause string) error {
	return fmt.Errorf("%w at %s: %s%s", ErrUnreachable, e.name, oneLine(cause), e.tlsAdvice(ctx))
}

// tlsAdvice tries a handshake of its own, since Argo CD's gRPC-web proxy passes errors on as mere text.
func (e endpoint) tlsAdvice(ctx context.Context) string {
	speaksTLS, err := e.handshake(ctx)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case e.plainText && speaksTLS:
		return "; leave out --plaintext, and if its certificate is self-signed, name that with --server-crt"
	case !e.plainText && (notTLS || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)):
		return "; for a server without TLS add --plaintext"
	case speaksTLS && err != nil && !e.ownTrust:
		return "; name its certificate with --server-crt"
	}
	return ""
}

// handshake reports whether the server shows a certificate. One that the system does not trust comes with an error.
func (e endpoint) handshake(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	conn, err := (&tls.Dialer{}).DialContext(ctx, "tcp", e.address)
	if err == nil {
		conn.Close()
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return err == nil || untrusted, err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
