package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/driftrules/driftrules/internal/base/settings"
)

const userAgent = "driftrules"

// File returns a file that holds what an http or https URL serves. Its revision is its digest.
func (c *Cache) File(ctx context.Context, address string) (Content, error) {
	location, user, err := parseURL(address, "https", "http")
	if err != nil {
		return Content{}, err
	}
	return c.get(ctx, request{kind: "file", url: location.String()}, func(s store) (fetched record, err error) {
		client := c.client([]helmRepository{{location: location, user: user}})
		err = s.scratch(func(dir string) error {
			var sum digest.Digest
			err := c.httpGet(ctx, client, location, false, func(body io.Reader) (err error) {
				sum, err = save(filepath.Join(dir, "file"), body, c.limits.FileSize, "")
				return err
			})
			if err != nil {
				return err
			}
			name := hashed("file " + sum.String())
			fetched = record{Path: name + "/file", Revision: sum.String()}
			return s.add(name, dir)
		})
		return fetched, err
	})
}

// httpGet passes a response's body to read, once for each attempt. An archive is read as it is, even if the server calls gzip its encoding.
func (c *Cache) httpGet(ctx context.Context, client *http.Client, location *url.URL, archive bool, read func(io.Reader) error) error {
	return c.download(ctx, func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
		if err != nil {
			return finalError{err}
		}
		request.Header.Set("User-Agent", userAgent)
		if archive {
			request.Header.Set("Accept-Encoding", "identity")
		}
		response, err := client.Do(request)
		if err != nil {
			return networkError(err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return statusError(response.StatusCode, fmt.Errorf("%s answers %s", location, response.Status))
		}
		return read(response.Body)
	})
}

func statusError(status int, err error) error {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return finalError{fmt.Errorf("%w: %w", err, errCredentials)}
	case status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout:
		return finalError{err}
	}
	return err
}

var errCredentials = errors.New("if it is private, log in with helm repo add or helm registry login")

func networkError(err error) error {
	unknownHost, _ := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if badCertificate || unknownHost != nil && unknownHost.IsNotFound || errors.Is(err, http.ErrSchemeMismatch) {
		return finalError{err}
	}
	return err
}

// copyUpTo copies all that r gives, unless that is past the limit.
func copyUpTo(w io.Writer, r io.Reader, limit settings.Limit) error {
	size, err := io.Copy(w, io.LimitReader(r, limit.Max+1))
	return errors.Join(err, limit.Check(size))
}

// save writes a download to a file, and checks it against a digest if one is known.
func save(name string, r io.Reader, limit settings.Limit, want digest.Digest) (digest.Digest, error) {
	file, err := os.Create(name)
	if err != nil {
		return "", finalError{err}
	}
	digester := digest.Canonical.Digester()
	if want != "" {
		digester = want.Algorithm().Digester()
	}
	if err := errors.Join(copyUpTo(io.MultiWriter(file, digester.Hash()), r, limit), file.Close()); err != nil {
		return "", err
	}
	if got := digester.Digest(); want != "" && got != want {
		return "", fmt.Errorf("the download has the digest %s, but the repository lists %s", got, want)
	}
	return digester.Digest(), nil
}

// client returns a client that gives each repository its own credentials. The first one that fits a request counts.
func (c *Cache) client(repositories []helmRepository) *http.Client {
	return &http.Client{Transport: authenticator{c, repositories}, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it holds the query
	switch first := via[0]; {
	case len(via) >= 10:
		return finalError{errors.New("too many redirects")}
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return finalError{errors.New("refused a redirect from https to http")}
	case sameOrigin(first.URL, next.URL):
	case next.Method == http.MethodPost:
		return finalError{errors.New("refused to follow a login to another host")}
	default:
		next.Header.Del("Authorization") // net/http keeps it for subdomains and other ports
	}
	return nil
}

type authenticator struct {
	cache        *Cache
	repositories []helmRepository
}

func (a authenticator) RoundTrip(request *http.Request) (*http.Response, error) {
	var repository helmRepository
	for i, candidate := range a.repositories {
		// A repository's archives may be anywhere on its own host.
		if i == 0 && sameOrigin(candidate.location, request.URL) || candidate.contains(request.URL) {
			repository = candidate
			break
		}
	}
	if repository.user != nil {
		password, _ := repository.user.Password()
		request = request.Clone(request.Context())
		request.SetBasicAuth(repository.user.Username(), password)
	}
	transport, err := once(request.Context(), a.cache, fmt.Sprintf("transport %#v", repository.TLS), repository.TLS.transport)
	if err != nil {
		return nil, finalError{err}
	}
	response, err := transport.RoundTrip(request)
	// The registry client would answer this challenge with the credentials for the host that it asked first.
	if err == nil && response.StatusCode == http.StatusUnauthorized && !sameOrigin(firstRequest(request).URL, request.URL) {
		_ = response.Body.Close()
		return nil, finalError{errors.New("a redirect led to another host, which asks for credentials")}
	}
	return response, err
}

func firstRequest(request *http.Request) *http.Request {
	for request.Response != nil && request.Response.Request != nil {
		request = request.Response.Request
	}
	return request
}

func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   15 * time.Second,
		ResponseHeaderTimeout: time.Minute,
		IdleConnTimeout:       30 * time.Second,
		MaxIdleConnsPerHost:   parallelDownloads,
		ForceAttemptHTTP2:     true,
	}
}
