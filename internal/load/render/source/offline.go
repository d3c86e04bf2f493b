package source

import (
	"errors"
	"net/http"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// ErrRemote is wrapped by the error for an app that needs the network, where the operator has not allowed it.
var ErrRemote = errors.New("the network is off limits unless the operator sets " + settings.AllowRemoteName + "=true")

// CutOffHTTP makes every request through this process's default transport fail with ErrRemote, until restore is called.
func CutOffHTTP() (restore func()) {
	previous := http.DefaultTransport
	http.DefaultTransport = refusingTransport{}
	return func() { http.DefaultTransport = previous }
}

type refusingTransport struct{}

func (refusingTransport) RoundTrip(*http.Request) (*http.Response, error) { return nil, ErrRemote }
