package remote

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

var secretParts = sync.OnceValues(func() (userInfo, query *regexp.Regexp) {
	return regexp.MustCompile(`(://|^)[^\s/]*:[^\s/]*@|(://)[^\s/]*@`), regexp.MustCompile(`(://[^\s?"']*\?)[^\s"']*[^\s"':]`)
})

// Redact hides the user info and the query of each URL in a text, since either may hold a token.
func Redact(text string) string {
	userInfo, query := secretParts()
	return query.ReplaceAllString(userInfo.ReplaceAllString(text, "$1$2"), "$1...")
}

type redactedError struct{ error }

func (r redactedError) Error() string { return Redact(r.error.Error()) }
func (r redactedError) Unwrap() error { return r.error }

func redacted(err error) error {
	if err == nil {
		return nil
	}
	return redactedError{err}
}

// parseURL takes the user info out of a URL. Its error shows nothing that could be a password, even a badly escaped one.
func parseURL(text string, schemes ...string) (*url.URL, *url.Userinfo, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	for _, scheme := range schemes {
		if err == nil && parsed.Scheme == scheme && parsed.Hostname() != "" && !strings.HasPrefix(parsed.Host, "-") {
			user := parsed.User
			parsed.User, parsed.Fragment, parsed.Host = nil, "", strings.ToLower(parsed.Host)
			return parsed, user, nil
		}
	}
	if at := strings.LastIndex(text, "@"); at >= 0 {
		text = "..." + text[at:]
	}
	text, _, _ = strings.Cut(text, "?")
	return nil, nil, fmt.Errorf("%.200q cannot be fetched: want a valid URL that starts with %s://", text, strings.Join(schemes, "://, "))
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}
