package managed

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Annotation records what the controller has added to an Application.
const Annotation = "driftrules.io/managed"

const version = 1

// A record is the value of Annotation. It is a stored format: every later release must read version 1 as it is here.
type record struct {
	Version int `json:"version"`
	// Entries holds the digest of each managed entry, in order.
	Entries []string `json:"entries,omitempty"`
	// Respect says that the controller added the sync option.
	Respect bool `json:"respect,omitempty"`
	// Empty names the fields that were there, but empty, before the controller filled them. Any other goes with its last item.
	Empty []string `json:"empty,omitempty"`
}

var (
	digestForm = regexp.MustCompile(`^[A-Za-z0-9_-]{12}$`)
	errCorrupt = errors.New("the annotation " + Annotation + " is corrupt; " +
		"restore it, or delete it together with the entries that driftrules added")
)

func parseRecord(text string) (record, error) {
	var header struct{ Version int }
	if json.Unmarshal([]byte(text), &header) != nil || header.Version < 1 {
		return record{}, errCorrupt
	}
	if header.Version != version {
		return record{}, fmt.Errorf("the annotation %s has version %d, and this release reads only version %d; upgrade driftrules",
			Annotation, header.Version, version)
	}
	var r record
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&r) != nil || slices.ContainsFunc(r.Entries, func(d string) bool { return !digestForm.MatchString(d) }) {
		return record{}, errCorrupt
	}
	return r, nil
}

// String returns the annotation's value, or "" if nothing is managed.
func (r record) String() string {
	if len(r.Entries) == 0 && !r.Respect {
		return ""
	}
	r.Version = version
	text, _ := json.Marshal(r) // plain data
	return string(text)
}

// digest names an entry by its content, in 12 characters. It passes over empty fields, which come and go as
// other programs rewrite the Application, and depends on no encoder, whose output might change.
func digest(entry any) string {
	fields, _ := entry.(map[string]any)
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		values, isList := fields[key].([]any)
		if !isList && fields[key] != "" && fields[key] != nil {
			values = []any{fields[key]}
		}
		for _, value := range values {
			text := fmt.Sprint(value)
			fmt.Fprintf(hash, "%s=%d:%s,", key, len(text), text)
		}
	}
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:9])
}
