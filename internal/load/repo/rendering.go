package repo

import (
	"bytes"
	"context"
	"iter"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftrules/driftrules/internal/load/render"
)

// A rendering is what one source gave. Its objects are kept as text, which takes a fraction of the memory.
type rendering struct {
	manifests []string
	// origins has the file of each object, and read all files that were used, as real paths.
	origins, read             []string
	isKustomization, isRemote bool

	// overlay holds the files that were not as they are on disk.
	overlay map[string][]byte
	// at and request render it again, which from the time differsFrom may give something else.
	at          directory
	request     render.Request
	differsFrom time.Time
}

// having decodes the objects whose text holds a word, and yields each with its index.
func (r *rendering) having(word string) iter.Seq2[int, *unstructured.Unstructured] {
	return func(yield func(int, *unstructured.Unstructured) bool) {
		for i, text := range r.manifests {
			object := &unstructured.Unstructured{}
			if strings.Contains(text, word) && utiljson.Unmarshal([]byte(text), &object.Object) == nil && !yield(i, object) {
				return
			}
		}
	}
}

// A renderHistory holds what one request has given, first for the files on disk.
type renderHistory struct {
	sync.Mutex
	renderings []*rendering
	err        error
}

// render renders each distinct request once, and again only for a Version that changes a file which it read.
func (r *Repository) render(ctx context.Context, version Version, at directory, request render.Request) (*rendering, error) {
	request.Trace = true
	key, err := render.Identity(at.Location, request)
	if err != nil {
		return nil, err
	}
	value, _ := r.renders.LoadOrStore(key, &renderHistory{})
	history := value.(*renderHistory)
	history.Lock()
	defer history.Unlock()
	if history.renderings == nil {
		first, err := r.renderWith(ctx, at, request, nil)
		history.renderings, history.err = []*rendering{first}, err
	}
	if history.err != nil {
		return nil, history.err
	}
	overlay := map[string][]byte{}
	for _, path := range history.renderings[0].read {
		if f := r.byPath[path]; f != nil && version(f) != f.OnDisk {
			name, _ := within(at.Root, path)
			overlay[name] = version(f).Data
		}
	}
	for _, earlier := range history.renderings {
		if maps.EqualFunc(earlier.overlay, overlay, bytes.Equal) {
			return earlier, nil
		}
	}
	built, err := r.renderWith(ctx, at, request, overlay)
	if err == nil {
		history.renderings = append(history.renderings, built)
	}
	return built, err
}

func (r *Repository) renderWith(ctx context.Context, at directory, request render.Request, overlay map[string][]byte) (*rendering, error) {
	at.Overlay = overlay
	result, err := r.Renderer.Generate(ctx, at.Location, request, render.RulesFiles{})
	if err != nil {
		return nil, err
	}
	onDisk := func(names []string) []string {
		for i, name := range names {
			if name != "" && !filepath.IsAbs(name) {
				names[i] = filepath.Join(at.Root, name)
			}
		}
		return names
	}
	return &rendering{
		manifests: result.Manifests, origins: onDisk(result.Origins), read: onDisk(result.Read),
		isKustomization: result.Type == render.Kustomize, isRemote: at.isRemote, overlay: overlay,
		at: at, request: request, differsFrom: result.DiffersFrom,
	}, nil
}
