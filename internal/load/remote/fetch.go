package remote

import (
	"context"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// Fetch gets what a chart or a kustomization needs from the network, and so makes a Cache a render.Fetcher.
func (c *Cache) Fetch(ctx context.Context, need source.Need) (string, error) {
	var content Content
	var err error
	switch need.Kind {
	case source.Chart:
		content, err = c.Chart(ctx, need.URL, need.Name, need.Version)
	case source.Git:
		content, err = c.Git(ctx, need.URL, need.Version)
	case source.File:
		content, err = c.File(ctx, need.URL)
	}
	return content.Path, err
}
