package render

import (
	"maps"
	"path/filepath"
	"time"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// Edited holds, by real path, content that replaces that of files on disk.
type Edited map[string][]byte

// With returns the location with those of the edited files that are under its Root.
func (l Location) With(edited Edited) Location {
	overlay := map[string][]byte{}
	maps.Copy(overlay, l.Overlay)
	for path, data := range edited {
		if name, err := filepath.Rel(l.Root, path); err == nil && filepath.IsLocal(name) {
			overlay[filepath.ToSlash(name)] = data
		}
	}
	l.Overlay = overlay
	return l
}

// A Trace says how an app's objects came about.
type Trace struct {
	// Origins has the real path of the file that declares each object, or "".
	Origins []string
	// DiffersFrom is the time from which another render may give other objects. It is zero if none can.
	DiffersFrom time.Time
}

// Trace returns that of a render at a location. It needs Request.Trace.
func (r Result) Trace(at Location) Trace {
	trace := Trace{Origins: make([]string, len(r.Origins)), DiffersFrom: r.DiffersFrom}
	for i, name := range r.Origins {
		if name != "" {
			trace.Origins[i] = filepath.Join(at.Root, name)
		}
	}
	return trace
}

// differsFrom waits for the next second where a chart reads the clock, since few print it more exactly.
func differsFrom(v source.Variation) time.Time {
	switch {
	case v.Clock:
		return time.Now().Truncate(time.Second).Add(time.Second)
	case v.Random:
		return time.Now()
	}
	return time.Time{}
}
