package declared

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// A Patch changes objects that are declared elsewhere. It is Kustomize's, or a part of an ApplicationSet.
type Patch struct {
	// Kind and Name are those of the objects. Each is empty where it may be any, or is a pattern.
	Kind, Name string
	// InSet says that it is a templatePatch or stands in a generator, and so may be for only some of the set's Applications.
	InSet bool

	// isItsOwnTarget says that each of its documents has the kind and the name of the object to change.
	isItsOwnTarget bool
	// The objects are among those of the kustomizations, or in the file. With neither, they may be anywhere.
	kustomizations []*kustomization
	file           *gitops.File
}

var plainName = regexp.MustCompile(`^[\w.-]+$`)

func patchFor(target *yaml.Node, kustomizations []*kustomization) *Patch {
	return &Patch{
		Kind: plainName.FindString(yamlfile.TextAt(target, "kind")), Name: plainName.FindString(yamlfile.TextAt(target, "name")),
		isItsOwnTarget: yamlfile.IsNull(target), kustomizations: kustomizations,
	}
}

// A kustomization is known by its directory.
type kustomization struct {
	files []string
	bases []*kustomization
	// users are those that list it among their components, and whose objects it therefore patches.
	users   []*kustomization
	reached map[string]bool
}

// reach returns the files whose objects its patches can change.
func (k *kustomization) reach() map[string]bool {
	if k.reached == nil {
		k.reached = map[string]bool{}
		seen := map[*kustomization]bool{}
		for rest := append(slices.Clip(k.users), k); len(rest) > 0; rest = rest[1:] {
			if next := rest[0]; !seen[next] {
				seen[next], rest = true, append(rest, next.bases...)
				for _, file := range next.files {
					k.reached[file] = true
				}
			}
		}
	}
	return k.reached
}

// overlays are the kustomizations among the files, and the files that they name as patches. The keys are absolute paths.
type overlays struct {
	byDir   map[string]*kustomization
	patches map[string]*Patch
}

func isKustomization(file *gitops.File) bool {
	name := strings.ToLower(filepath.Base(file.Path))
	return strings.TrimSuffix(name, filepath.Ext(name)) == "kustomization" && len(file.Documents) == 1 &&
		yamlfile.Lookup(file.Documents[0], "spec") == nil // Flux's Kustomization is often given that name too
}

func absolute(path ...string) string {
	joined, _ := filepath.Abs(filepath.Join(path...)) // without a current directory, no file could have been read
	return joined
}

func readOverlays(files []*gitops.File) overlays {
	o := overlays{map[string]*kustomization{}, map[string]*Patch{}}
	files = slices.DeleteFunc(slices.Clone(files), func(file *gitops.File) bool { return !isKustomization(file) })
	for _, file := range files {
		o.byDir[absolute(file.Path, "..")] = &kustomization{}
	}
	for _, file := range files {
		o.read(absolute(file.Path, ".."), file.Documents[0])
	}
	return o
}

func (o overlays) read(dir string, root *yaml.Node) {
	k := o.byDir[dir]
	for _, field := range yamlfile.Fields(root) {
		for _, item := range yamlfile.Items(field.Value) {
			path := filepath.Join(dir, cmp.Or(item.Value, yamlfile.TextAt(item, "path")))
			switch key, base := field.Key.Value, o.byDir[path]; {
			case strings.HasPrefix(key, "patches"):
				o.patches[path] = cmp.Or(o.patches[path], patchFor(yamlfile.Lookup(item, "target"), nil))
				o.patches[path].kustomizations = append(o.patches[path].kustomizations, k)
			case key == "components" && base != nil:
				k.bases, base.users = append(k.bases, base), append(base.users, k)
			case key != "resources" && key != "bases":
			case base != nil:
				k.bases = append(k.bases, base)
			default:
				k.files = append(k.files, path)
			}
		}
	}
}

// at returns the kustomization that a file is, if it is one.
func (o overlays) at(file *gitops.File) []*kustomization {
	if !isKustomization(file) {
		return nil
	}
	return []*kustomization{o.byDir[absolute(file.Path, "..")]}
}

// linkPatches finds the Applications and ApplicationSets that each patch changes.
func linkPatches(owners []*Owner) {
	type key struct{ file, name string }
	index, anyOptions := map[key][]*Owner{}, false
	for _, o := range owners {
		if o.App != nil && o.Patch == nil && o.Name() != "" {
			file := absolute(o.File.Path)
			for _, k := range []key{{file, o.Name()}, {file, ""}, {"", o.Name()}} {
				index[k] = append(index[k], o)
			}
		}
	}
	for _, o := range owners {
		if o.App == nil || o.Patch == nil {
			continue
		}
		files := o.Patch.files(index[key{"", o.Patch.Name}])
		anyOptions = anyOptions || len(files) == 0 && o.Patch.Name == "" && o.SetsOptions
		for _, file := range files {
			for _, base := range index[key{file, o.Patch.Name}] {
				if o.Patch.Kind == "" || base.InValues || (o.Patch.Kind == "ApplicationSet") == (base.App.Template != nil) {
					o.Bases, base.Patches = append(o.Bases, base), append(base.Patches, o)
				}
			}
		}
	}
	for _, o := range owners {
		o.Open = o.Open || anyOptions
	}
}

// files returns those that hold the patch's objects, in order. The empty one stands for any.
func (p *Patch) files(sameName []*Owner) []string {
	if p.file != nil {
		return []string{absolute(p.file.Path)}
	}
	if p.kustomizations == nil && p.Name != "" {
		return []string{""}
	}
	var files []string
	for _, k := range p.kustomizations {
		// Look through whichever is shorter, since many patches may share one large base.
		if reach := k.reach(); p.Name == "" || len(reach) < len(sameName) {
			files = slices.AppendSeq(files, maps.Keys(reach))
			continue
		}
		for _, o := range sameName {
			if file := absolute(o.File.Path); k.reach()[file] {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
