package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
)

// Chart returns the directory of a chart, which holds its Chart.yaml.
//
// repository is a Helm repository's URL, an OCI registry's with or without oci://, or @NAME or alias:NAME for an entry of Helm's
// repositories.yaml. version is a version or a range; empty means the newest release.
func (c *Cache) Chart(ctx context.Context, repository, name, version string) (Content, error) {
	named, err := c.namedRepository(repository)
	if err != nil {
		return Content{}, err
	}
	var from helmRepository
	if named != nil {
		from, repository = *named, named.URL
	}
	if !strings.Contains(repository, "://") {
		repository = "oci://" + repository
	}
	location, user, err := parseURL(repository, "https", "http", "oci")
	if err != nil {
		return Content{}, err
	}
	location.Path, location.RawPath = strings.TrimRight(location.Path, "/"), strings.TrimRight(location.RawPath, "/")
	if from.location = location; from.user == nil {
		from.user = user
	}
	r := request{kind: "chart", url: location.String(), name: name, revision: version, pinned: isExactVersion(version)}
	return c.get(ctx, r, func(s store) (record, error) {
		if location.Scheme == "oci" {
			return c.fetchOCIChart(ctx, s, location.JoinPath(name), from.user, version)
		}
		return c.fetchChart(ctx, s, from, name, version)
	})
}

func (c *Cache) fetchChart(ctx context.Context, s store, repository helmRepository, name, version string) (record, error) {
	client, err := c.helmClient(repository)
	if err != nil {
		return record{}, err
	}
	release, err := c.findRelease(ctx, client, repository.location, name, version)
	if err != nil {
		return record{}, err
	}
	location, err := release.location(repository.location)
	if err != nil {
		return record{}, err
	}
	if location.Scheme == "oci" {
		var tag string
		if location.Path, tag, _ = strings.Cut(location.Path, ":"); tag == "" {
			tag = release.Version
		}
		return c.fetchOCIChart(ctx, s, location, nil, tag)
	}
	want := digest.Digest("sha256:" + strings.ToLower(strings.TrimPrefix(release.Digest, "sha256:")))
	if want.Validate() != nil {
		want = "" // some repositories list none
	}
	path, err := c.addArchive(s, chartArchive, want, func(keep func(io.Reader) error) error {
		return c.httpGet(ctx, client, location, true, keep)
	})
	return record{Path: path, Revision: release.Version}, err
}

func (c *Cache) findRelease(ctx context.Context, client *http.Client, repository *url.URL, name, version string) (release, error) {
	listed, err := once(ctx, c, "index "+repository.String(), func() (*index, error) {
		limit := c.limits.ArchiveMemory
		limit.Subject = "the size of index.yaml"
		var data bytes.Buffer
		err := c.httpGet(ctx, client, repository.JoinPath("index.yaml"), false, func(body io.Reader) error {
			data.Reset()
			return copyUpTo(&data, body, limit)
		})
		return newIndex(data.Bytes(), c.limits), err
	})
	if err != nil {
		return release{}, err
	}
	releases, err := once(ctx, c, fmt.Sprintf("releases %q %q", repository, name), func() ([]release, error) {
		return listed.releases(name)
	})
	if err != nil {
		return release{}, err
	}
	if len(releases) == 0 {
		return release{}, errors.New("the repository has no such chart")
	}
	versions := make([]string, len(releases))
	for i, r := range releases {
		versions[i] = r.Version
	}
	chosen, err := chooseVersion(version, versions)
	if err != nil {
		return release{}, err
	}
	return releases[slices.Index(versions, chosen)], nil
}

// location resolves the archive's URL as Helm does: a relative one keeps the repository's query.
func (r release) location(repository *url.URL) (*url.URL, error) {
	if len(r.URLs) == 0 {
		return nil, fmt.Errorf("index.yaml has no URL for version %s", r.Version)
	}
	reference, err := url.Parse(r.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("index.yaml has an invalid URL for version %s", r.Version)
	}
	location := repository.JoinPath("/").ResolveReference(reference)
	if !reference.IsAbs() && sameOrigin(location, repository) && repository.RawQuery != "" {
		location.RawQuery = repository.RawQuery
	}
	_, _, err = parseURL(location.String(), "https", "http", "oci")
	return location, err
}
