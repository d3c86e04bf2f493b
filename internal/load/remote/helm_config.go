package remote

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/helmpath"
	certutil "k8s.io/client-go/util/cert"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// A helmRepository is an entry of Helm's repositories.yaml. Helm's own package for it would link its Docker and containerd clients.
type helmRepository struct {
	Name     string     `yaml:"name"`
	URL      string     `yaml:"url"`
	Username string     `yaml:"username"`
	Password string     `yaml:"password"`
	TLS      tlsOptions `yaml:",inline"`

	location *url.URL
	user     *url.Userinfo
}

type tlsOptions struct {
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	CAFile   string `yaml:"caFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`
}

func readHelmRepositories(limits settings.Limits) ([]helmRepository, error) {
	name := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := yamlfile.ReadFile(name, limits.FileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Repositories []helmRepository `yaml:"repositories"`
	}
	if decodeYAML(name, data, limits, &file) != nil { // the cause could quote a password
		return nil, fmt.Errorf("%s is not a valid list of Helm repositories: check it with helm repo list", name)
	}
	for i := range file.Repositories {
		r := &file.Repositories[i]
		r.location, r.user, _ = parseURL(r.URL, "https", "http") // others need a plugin, and fail when they are used
		if r.Username != "" || r.Password != "" {
			r.user = url.UserPassword(r.Username, r.Password)
		}
	}
	// Of two repositories that hold a URL, the inner one counts.
	slices.SortStableFunc(file.Repositories, func(a, b helmRepository) int { return len(b.URL) - len(a.URL) })
	return file.Repositories, nil
}

func decodeYAML(name string, data []byte, limits settings.Limits, into any) error {
	documents, err := yamlfile.Documents(name, data, limits)
	if err != nil || len(documents) == 0 {
		return err
	}
	return documents[0].Decode(into)
}

func (r helmRepository) contains(location *url.URL) bool {
	folder := func(u *url.URL) string { return strings.TrimSuffix(path.Clean("/"+u.Path), "/") + "/" }
	return r.location != nil && sameOrigin(r.location, location) && strings.HasPrefix(folder(location), folder(r.location))
}

// namedRepository finds the repository that a chart's dependency calls @NAME or alias:NAME. It returns nil for a URL.
func (c *Cache) namedRepository(reference string) (*helmRepository, error) {
	name, isNamed := strings.CutPrefix(reference, "@")
	if !isNamed {
		if name, isNamed = strings.CutPrefix(reference, "alias:"); !isNamed {
			return nil, nil
		}
	}
	known, err := c.helm()
	if i := slices.IndexFunc(known, func(r helmRepository) bool { return r.Name == name }); i >= 0 {
		return &known[i], nil
	}
	return nil, cmp.Or(err, fmt.Errorf("no Helm repository is named %q: add it with helm repo add", name))
}

// helmClient returns a client for a repository, with what repositories.yaml says of it.
func (c *Cache) helmClient(repository helmRepository) (*http.Client, error) {
	known, err := c.helm()
	i := slices.IndexFunc(known, func(r helmRepository) bool { return r.contains(repository.location) })
	if i >= 0 && repository.Name == "" {
		repository.TLS, repository.user = known[i].TLS, cmp.Or(repository.user, known[i].user)
	}
	return c.client(append([]helmRepository{repository}, known...)), err
}

func (o tlsOptions) transport() (_ *http.Transport, err error) {
	config := &tls.Config{InsecureSkipVerify: o.Insecure}
	if o.CAFile != "" {
		if config.RootCAs, err = certutil.NewPool(o.CAFile); err != nil {
			return nil, fmt.Errorf("the Helm repository's caFile: %w", err)
		}
	}
	if o.CertFile != "" && o.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("the Helm repository's certFile and keyFile: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return newTransport(config), nil
}
