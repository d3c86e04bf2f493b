package repo

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An Application is one that Argo CD would have, or a template that stands for Applications which cannot be known.
// Its Objects are nil: see [Repository.Manifests].
type Application struct {
	*argoapp.App
	// Object is the Application or the ApplicationSet. It is nil for a Helm template, and for a mapping that At names.
	Object   *unstructured.Unstructured
	Position rules.Position
	// Declared is where to edit it, and nil if that is outside Path. Patches are Kustomize's for it.
	Declared *editor.Target
	Patches  []*editor.Target
	// Set is the ApplicationSet that generates it, and is then the one to edit. Generated is the reverse.
	Set       *Application
	Generated []*Application
	// Parent is the Application that deploys it, if one was found.
	Parent *Application
	// InTemplate says that it is declared in a Helm template under Path.
	InTemplate bool
	// InUnreadableFile says that its file is among the repository's Unreadable.
	InUnreadableFile bool
	// Unexpanded says why a template gives none of its Applications, or not all.
	Unexpanded *Problem
	// Doubt says why Argo CD may have other Applications in its place, which get other rules.
	Doubt *Problem
	// Cycle names the Applications through which it deploys itself, itself first.
	Cycle []string

	// key is the same in every Version of the files.
	key       string
	children  []*Application
	descended bool
	// inputs lists the files that it was built from, as real paths.
	inputs []string
	// read lists the files that its own sources use.
	read []string
	// problem keeps it from being rendered at all, and failure is what rendering gave.
	problem *Problem
	failure error
}

// IsTemplate reports whether it is no Application itself, but stands for any number.
func (a *Application) IsTemplate() bool { return a.Template != nil || a.Object == nil }

// IsExpanded reports whether it is an ApplicationSet, and Generated holds all that Argo CD creates of it. The only fault
// that leaves some is a name that Argo CD refuses.
func (a *Application) IsExpanded() bool {
	return len(a.Generated) > 0 && (a.Unexpanded == nil || a.Unexpanded.Reason == Failed)
}

// Title names it for people, as far as its name is known.
func (a *Application) Title() string {
	title := a.String()
	if gitops.IsMasked(title) || strings.HasSuffix(title, " ") {
		return "the " + strings.Fields(title)[0]
	}
	return title
}

// ReleaseName returns the name of the Helm release that it renders.
func (a *Application) ReleaseName() string {
	for _, content := range a.Sources {
		if name := text(content, "helm", "releaseName"); name != "" {
			return name
		}
	}
	return a.Name
}

// InputsWith returns those of the other files that it was built from which hold one of the words.
func (a *Application) InputsWith(words ...string) []string {
	var files []string
	for _, path := range a.inputs {
		data, _ := os.ReadFile(path) // it has been read before
		holds := func(word string) bool { return bytes.Contains(data, []byte(word)) }
		if !SameFile(path, a.Position.File) && slices.ContainsFunc(words, holds) {
			files = append(files, gitops.Shorten(path))
		}
	}
	return files
}
