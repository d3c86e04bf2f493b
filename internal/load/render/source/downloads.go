package source

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

// ErrRemote is wrapped by the error for an app that needs something from the network, and may not get it.
var ErrRemote = errors.New("needs the network")

// A Kind is a way to download something.
type Kind string

// The kinds.
const (
	Chart Kind = "chart"          // from a Helm repository or an OCI registry
	Git   Kind = "Git repository" // with its submodules
	File  Kind = "file"           // by HTTP
)

// A Need is something that a render takes from the network.
type Need struct {
	Kind Kind
	URL  string
	// Name is a chart's name.
	Name string
	// Version is a chart's version or range, or a Git ref. Empty means the newest, or HEAD.
	Version string
}

// String leaves out a URL's user and query, which may be credentials.
func (n Need) String() string {
	address := n.URL
	if parsed, err := url.Parse(address); err == nil {
		parsed.User, parsed.RawQuery = nil, ""
		address = parsed.String()
	} else if _, rest, found := strings.Cut(address, "@"); found {
		address = rest
	}
	if n.Kind == Chart {
		return fmt.Sprintf("the chart %s from %s", strings.TrimSpace(n.Name+" "+n.Version), address)
	}
	return strings.TrimSuffix(fmt.Sprintf("the %s %s at %s", n.Kind, address, n.Version), " at ")
}

// Downloads give a render what has been fetched for it, and collect what it still needs.
type Downloads struct {
	// Possible says that what is missing will be fetched, or could be, and the app then rendered again.
	Possible bool
	// Paths holds the file or directory for each need, and "" for one that could not be fetched.
	Paths map[Need]string
	// Missing lists what the render asked for in vain.
	Missing []Need
}

// Path returns where a download is, or records that it is missing.
func (d *Downloads) Path(need Need) (string, bool) {
	path := d.Paths[need]
	if path == "" && !slices.Contains(d.Missing, need) {
		d.Missing = append(d.Missing, need)
	}
	return path, path != ""
}

// Err returns ErrRemote if anything is missing.
func (d *Downloads) Err() error {
	if len(d.Missing) > 0 {
		return ErrRemote
	}
	return nil
}

// InterceptHTTP answers every request through this process's default transport from the downloads, until restore is called.
// Kustomize and Helm's schemas have no other switch.
func (d *Downloads) InterceptHTTP() (restore func()) {
	previous := http.DefaultTransport
	http.DefaultTransport = transport{d}
	return func() { http.DefaultTransport = previous }
}

type transport struct{ downloads *Downloads }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	address := *request.URL
	address.Fragment = ""
	path, ok := t.downloads.Path(Need{Kind: File, URL: address.String()})
	if !ok {
		return nil, ErrRemote
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: file, Request: request}, nil
}

// UsesPrograms reports whether git and helm are to fetch what the app needs while it is rendered.
func (in Input) UsesPrograms() bool { return in.Settings.AllowRemote && !in.Downloads.Possible }
