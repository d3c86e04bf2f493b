package declared

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Files are read together, since a patch in one changes an object in another.
type Files struct {
	Loader gitops.Loader
	At     gitops.At
	// OtherSigns find rules other than Argo CD's in text that is not read. It may be nil.
	OtherSigns *regexp.Regexp
	// YAML are the files that may hold entries, or say where they go.
	YAML []*gitops.File
	// Unread are the files that speak of entries in another language.
	Unread []Unread
}

// An Unread is a place that holds entries which cannot be read.
type Unread struct {
	Position rules.Position
	// Cause says why, and Source what would give the entries as plain YAML.
	Cause, Source string
}

// OtherExtensions are those of the languages in which people also write Applications and argocd-cm.
var OtherExtensions = strings.Fields(".cue .erb .gotmpl .hcl .j2 .jinja .jinja2 .jsonnet .k .libsonnet .nix .patch .pkl " +
	".template .tf .tfvars .tftpl .tmpl .tofu .tpl")

// words are those of which YAML with entries holds one, or YAML that bears on entries. Flux's are among them.
var words = []string{
	"gnoreDif", "gnoreApplicationDif", "resource.customizations", "syncOptions", "argoproj.io",
	"driftDetection", "/spec/ignore", "toolkit.fluxcd.io",
}

func hasWord(text string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// entrySigns finds where entries are given a value, in any language.
var entrySigns = regexp.MustCompile(`\b(ignore(Application)?Differences|resourceIgnoreDifferences)\\?["']?\s*\+?[:=]|` +
	`customizations\\*\.ignoreDifferences|\bignore_(application_)?differences?\s*\{|path\W+/spec\S*/ignoreDifferences`)

// Mention returns the first line of a text that has a sign of Argo CD's entries or one of the others, and is no comment.
func Mention(name string, text []byte, others *regexp.Regexp) (rules.Position, bool) {
	at := rules.Position{File: name}
	for line := range bytes.Lines(text) {
		at.Line++
		line = bytes.TrimSpace(line)
		isComment := bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//"))
		if !isComment && (bytes.Contains(line, []byte("gnore")) && entrySigns.Match(line) || others != nil && others.Match(line)) {
			return at, true
		}
	}
	return at, false
}

// otherTemplate finds the statements of Jinja and of ERB, and a placeholder that opens a line.
var otherTemplate = regexp.MustCompile(`(?m)\{%|<%|^\s*(%\{|\$\{)`)

// Add loads a file, and returns it if it is YAML. The error for one that should be, and is not, is a *yamlfile.Error.
func (f *Files) Add(path gitops.Path) (*gitops.File, error) {
	isOther := slices.Contains(OtherExtensions, strings.ToLower(filepath.Ext(path.Name)))
	if isOther && !path.Named {
		return nil, f.addOther(path, notYAML)
	}
	file, err := f.Loader.Load(path)
	if file == nil && err == nil {
		// The loader has searched a large one already.
		if info, err := os.Stat(path.Name); err != nil || info.Size() > gitops.LargeFile {
			return nil, err
		}
		return nil, f.addOther(path, "this file is not valid YAML")
	}
	if _, malformed := errors.AsType[*yamlfile.Error](err); malformed && !errors.Is(err, settings.ErrLimit) && path.Name != gitops.Stdin {
		if data, _ := yamlfile.ReadFile(path.Name, f.Loader.Limits.FileSize); isOther || otherTemplate.Match(data) {
			return nil, f.addOther(path, notYAML)
		}
	}
	if file != nil && (hasWord(file.Text) || isKustomization(file) || len(file.Locations(f.At)) > 0) {
		f.YAML = append(f.YAML, file)
	}
	return file, err
}

func (f *Files) addOther(path gitops.Path, cause string) error {
	data, err := yamlfile.ReadFile(path.Name, f.Loader.Limits.FileSize)
	if err != nil && !errors.Is(err, settings.ErrLimit) {
		return err
	}
	text, _ := yamlfile.Text(data) // what cannot be decoded shows no sign
	if at, found := Mention(path.Name, text, f.OtherSigns); found {
		f.Unread = append(f.Unread, Unread{at, cause, "the rendered output"})
	}
	return nil
}

const notYAML = "this template is not YAML until it is rendered"

// Owners returns every owner in the files' contents, with each patch linked to the owners that it changes,
// and what could not be read.
func (f *Files) Owners(contents []*Content) ([]*Owner, []Unread) {
	var owners []*Owner
	unread := slices.Clone(f.Unread)
	for _, content := range contents {
		found, missed := content.owners(f.At)
		owners, unread = append(owners, found...), append(append(unread, content.Unread...), missed...)
	}
	linkPatches(owners)
	return owners, unread
}
