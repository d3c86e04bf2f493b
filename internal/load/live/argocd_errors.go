package live

import (
	"errors"
	"fmt"
	"strings"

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

const noAnswer = "no answer in time"

// explain words the error of a request.
func explain(server string, err error) error {
	answer := status.Convert(err)
	message := oneLine(answer.Message())
	switch code := answer.Code(); {
	case code == codes.Unauthenticated:
		return fmt.Errorf("%w at %s: %s; run argocd login, or set ARGOCD_AUTH_TOKEN", ErrToken, server, tokenFault(message))
	case code == codes.PermissionDenied:
		return ErrPermission
	case code == codes.DeadlineExceeded:
		return unreachable(server, noAnswer)
	// Under gRPC-web a failed HTTP request has no code of its own.
	case code == codes.Unavailable, code == codes.Unknown && strings.HasPrefix(strings.ToUpper(message), "POST "):
		return unreachable(server, message)
	}
	return fmt.Errorf("the Argo CD server at %s answered: %s", server, message)
}

func tokenFault(message string) string {
	switch {
	case strings.Contains(message, "expired"):
		return "the token has expired"
	case strings.Contains(message, "no session"):
		return "there is no token"
	}
	return "the token was refused (" + message + ")"
}

func unreachable(server, cause string) error {
	switch {
	case strings.Contains(cause, "oauth2:"):
		return fmt.Errorf("%w at %s: the token has expired, and renewing it failed; run argocd login", ErrToken, server)
	case strings.Contains(cause, "x509:"):
		cause += "; name its certificate with --server-crt"
	case strings.Contains(cause, "no application protocol"):
		cause += "; for a proxy without HTTP/2 add --grpc-web"
	case strings.Contains(cause, "does not look like a TLS handshake"), strings.Contains(cause, "HTTP response to HTTPS client"):
		cause += "; for a server without TLS add --plaintext"
	}
	return fmt.Errorf("%w at %s: %s", ErrUnreachable, server, oneLine(cause))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
