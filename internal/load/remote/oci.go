package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v3/pkg/helmpath"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

const (
	chartLayer       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayer = "application/tar+gzip"
	maxManifestSize  = 4 << 20 // as the OCI specification advises
	maxTags          = 1 << 20
)

// OCI returns the files of what Argo CD 3.1 calls an OCI source: an oci:// repoURL with a path and no chart.
// revision is a tag, a digest or a range of versions. If the artifact is a chart, the directory is the chart's.
func (c *Cache) OCI(ctx context.Context, repository, revision string) (Content, error) {
	location, user, err := parseURL(strings.TrimRight(repository, "/"), "oci")
	if err != nil {
		return Content{}, err
	}
	r := request{kind: "oci", url: location.String(), revision: revision, pinned: digest.Digest(revision).Validate() == nil}
	return c.get(ctx, r, func(s store) (record, error) {
		artifact, err := c.findArtifact(ctx, location, user, revision, isRange(revision))
		if err != nil {
			return record{}, err
		}
		path, err := c.addLayer(ctx, s, artifact, sourceLayerKind)
		return record{Path: path, Revision: artifact.digest.String()}, err
	})
}

func (c *Cache) fetchOCIChart(ctx context.Context, s store, location *url.URL, user *url.Userinfo, version string) (record, error) {
	artifact, err := c.findArtifact(ctx, location, user, version, version == "" || isRange(version))
	if err != nil {
		return record{}, err
	}
	path, err := c.addLayer(ctx, s, artifact, chartLayerKind)
	return record{Path: path, Revision: artifact.version}, err
}

func chartLayerKind(mediaType string) archiveKind {
	if mediaType == chartLayer || mediaType == legacyChartLayer {
		return chartArchive
	}
	return ""
}

// sourceLayerKind goes by the ending, since operators can allow more media types than Argo CD does by default.
func sourceLayerKind(mediaType string) archiveKind {
	switch {
	case mediaType == chartLayer:
		return chartArchive
	case strings.HasSuffix(mediaType, "tar+gzip") || strings.HasSuffix(mediaType, "tar.gzip"):
		return gzipArchive
	case strings.HasSuffix(mediaType, "tar"):
		return tarArchive
	}
	return ""
}

type artifact struct {
	repository *oras.Repository
	version    string
	digest     digest.Digest
	manifest   ocispec.Manifest
}

func (c *Cache) findArtifact(ctx context.Context, location *url.URL, user *url.Userinfo, revision string, inRange bool) (artifact, error) {
	repository, err := c.registryRepository(ctx, location, user)
	if err != nil {
		return artifact{}, err
	}
	found := artifact{repository: repository, version: revision}
	fetchManifest := func(ctx context.Context) error {
		// A tag cannot hold a plus sign, so Helm writes an underscore.
		descriptor, body, err := repository.FetchReference(ctx, strings.ReplaceAll(found.version, "+", "_"))
		if err != nil {
			return err
		}
		defer body.Close()
		if descriptor.Size > maxManifestSize {
			return finalError{errors.New("the manifest is too large")}
		}
		data, err := content.ReadAll(body, descriptor) // checks the digest
		if err != nil {
			return err
		}
		found.digest = descriptor.Digest
		return json.Unmarshal(data, &found.manifest)
	}
	if inRange {
		var tags []string
		err := c.fromRegistry(ctx, repository, func(ctx context.Context) error {
			tags = nil
			return repository.Tags(ctx, "", func(page []string) error {
				for _, tag := range page {
					tags = append(tags, strings.ReplaceAll(tag, "_", "+"))
				}
				if len(tags) > maxTags {
					return finalError{errors.New("the list of tags does not end")}
				}
				return nil
			})
		})
		if err != nil {
			return found, err
		}
		if found.version, err = chooseVersion(revision, tags); err != nil {
			return found, err
		}
	}
	if found.version == "" {
		return found, errors.New("want a tag, a digest or a range of versions as the revision")
	}
	err = c.fromRegistry(ctx, repository, fetchManifest)
	return found, err
}

func (c *Cache) addLayer(ctx context.Context, s store, a artifact, kindOf func(mediaType string) archiveKind) (string, error) {
	var layers []ocispec.Descriptor
	for _, layer := range a.manifest.Layers {
		if kindOf(layer.MediaType) != "" {
			layers = append(layers, layer)
		}
	}
	if len(layers) != 1 {
		return "", fmt.Errorf("want one layer with a chart or manifests, but the artifact has %d", len(layers))
	}
	layer := layers[0]
	if err := cmp.Or(layer.Digest.Validate(), c.limits.ArchiveSize.Check(layer.Size)); err != nil {
		return "", err
	}
	return c.addArchive(s, kindOf(layer.MediaType), layer.Digest, func(keep func(io.Reader) error) error {
		return c.fromRegistry(ctx, a.repository, func(ctx context.Context) error {
			body, err := a.repository.Blobs().Fetch(ctx, layer)
			if err != nil {
				return err
			}
			defer body.Close()
			return keep(body)
		})
	})
}

// fromRegistry is download for the registry client. Like Docker, it accepts plain HTTP from a registry on this machine alone.
func (c *Cache) fromRegistry(ctx context.Context, repository *oras.Repository, attempt func(context.Context) error) error {
	return c.download(ctx, func(ctx context.Context) error {
		err := attempt(ctx)
		if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(repository.Reference.Host()) {
			repository.PlainHTTP = true
			err = attempt(ctx)
		}
		if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
			return statusError(response.StatusCode, err)
		}
		switch {
		case errors.Is(err, auth.ErrBasicCredentialNotFound):
			return statusError(http.StatusUnauthorized, errors.New("the registry asks for credentials"))
		case errors.Is(err, errdef.ErrNotFound), errors.Is(err, errdef.ErrInvalidReference):
			return finalError{err}
		}
		return networkError(err)
	})
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

func (c *Cache) registryRepository(ctx context.Context, location *url.URL, user *url.Userinfo) (*oras.Repository, error) {
	repository, err := oras.NewRepository(location.Host + "/" + strings.TrimPrefix(location.Path, "/"))
	if err != nil {
		return nil, err
	}
	repository.Client, err = once(ctx, c, fmt.Sprintf("registry %s %s", location.Host, user), func() (*auth.Client, error) {
		client := &auth.Client{Client: c.client(nil), Cache: auth.NewCache(), Credential: c.registryCredential}
		if user != nil {
			password, _ := user.Password()
			client.Credential = auth.StaticCredential(location.Host, auth.Credential{Username: user.Username(), Password: password})
		}
		client.SetUserAgent(userAgent)
		return client, nil
	})
	return repository, err
}

// registryCredential asks Helm's configuration and then Docker's, with their helpers, once for each host.
func (c *Cache) registryCredential(ctx context.Context, host string) (auth.Credential, error) {
	return once(ctx, c, "credential "+host, func() (auth.Credential, error) {
		helmConfig := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
		stores := []struct {
			name string
			open func(credentials.StoreOptions) (*credentials.DynamicStore, error)
		}{
			{helmConfig, func(o credentials.StoreOptions) (*credentials.DynamicStore, error) {
				return credentials.NewStore(helmConfig, o)
			}},
			{"Docker's config.json", credentials.NewStoreFromDocker},
		}
		for _, s := range stores {
			store, err := s.open(credentials.StoreOptions{})
			if err != nil {
				continue // an empty file, or no home folder: a public registry needs neither, and a private one says to log in
			}
			credential, err := credentials.Credential(store)(ctx, host)
			if err != nil { // it could quote the credentials
				return credential, finalError{fmt.Errorf("the entry or the credential helper for %s in %s does not work", host, s.name)}
			}
			if credential != auth.EmptyCredential {
				return credential, nil
			}
		}
		return auth.EmptyCredential, nil
	})
}
