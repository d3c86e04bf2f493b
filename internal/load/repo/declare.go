package repo

// declare finds where an object is written among the targets of the file that it came from, and the patches for it
// among the other files that went into it.
func (r *resolver) declare(a *Application, origin string, isPatched bool) {
	a.Position = rules.Position{File: shorten(origin), Line: 1}
	a.Path, _ = within(r.Root, origin)
	if origin == "" {
		a.Position, a.Path = a.Parent.Position, a.Parent.Path
	}
	name := a.Object.GetName()
	if f := r.byPath[origin]; f != nil {
		a.Position.File, a.InTemplate = f.OnDisk.Path, f.OnDisk.Template
		if at := declaresApps.FindStringIndex(f.OnDisk.Text); at != nil {
			a.Position.Line += strings.Count(f.OnDisk.Text[:at[1]], "\n")
		}
		if a.Declared = r.indexOf(f).find(a.Object); a.Declared != nil {
			a.Position.Line = a.Declared.Line
		}
	}
	names := []string{name}
	if a.Declared != nil {
		names = append(names, nameOf(a.Declared))
	}
	if !isPatched && len(r.At.Path) == 0 {
		return
	}
	for _, path := range a.inputs {
		f := r.byPath[path]
		if f == nil || !f.isPatch && len(r.At.Path) == 0 {
			continue
		}
		for _, name := range slices.Compact(names) {
			for _, target := range r.indexOf(f).byName[name] {
				switch {
				case target.Named:
					a.Declared, a.Position = target, rules.Position{File: f.OnDisk.Path, Line: target.Line}
					a.Path, _ = within(r.Root, path)
				case f.isPatch && kindOf(target) == a.Object.GetKind():
					a.Patches = append(a.Patches, target)
				}
			}
		}
	}
}

// A targetIndex holds the Applications and ApplicationSets of one file.
type targetIndex struct {
	all    []*editor.Target
	byName map[string][]*editor.Target
	// templated are those whose name Helm fills in.
	templated []*editor.Target
}

func (r *resolver) indexOf(f *File) *targetIndex {
	if r.indexes[f] == nil {
		x := &targetIndex{byName: map[string][]*editor.Target{}}
		for _, target := range f.Targets {
			if target.Kind == gitops.Application {
				x.all, x.byName[nameOf(target)] = append(x.all, target), append(x.byName[nameOf(target)], target)
				if gitops.IsMasked(nameOf(target)) {
					x.templated = append(x.templated, target)
				}
			}
		}
		r.indexes[f] = x
	}
	return r.indexes[f]
}

// find returns the target that an object was made from. Kustomize may have added to its name, and Helm filled it in.
func (x *targetIndex) find(object *unstructured.Unstructured) *editor.Target {
	var best *editor.Target
	most := -1
	for _, target := range x.candidates(object.GetName()) {
		if kind := kindOf(target); kind != object.GetKind() && kind != "" {
			continue
		}
		likeness := 0
		parts := gitops.LiteralParts(nameOf(target))
		if pattern.Between(slices.Concat([]string{""}, parts, []string{""})...).Match(object.GetName()) {
			likeness = 2 + 2*len(strings.Join(parts, ""))
		}
		if textAt(target, "metadata", "namespace") == object.GetNamespace() {
			likeness++
		}
		if likeness > most {
			best, most = target, likeness
		}
	}
	return best
}

// candidates spares a large file from being searched whole for each of its Applications.
func (x *targetIndex) candidates(name string) []*editor.Target {
	if found := x.byName[name]; found != nil {
		return found
	}
	found := slices.Clone(x.templated)
	for start := range min(len(name), validation.DNS1123SubdomainMaxLength) {
		for end := range min(len(name), validation.DNS1123SubdomainMaxLength) - start {
			found = append(found, x.byName[name[start:start+end+1]]...)
		}
	}
	if len(found) == 0 {
		return x.all
	}
	return found
}

func nameOf(target *editor.Target) string {
	if target.Named {
		return target.App().Name
	}
	return textAt(target, "metadata", "name")
}

func kindOf(target *editor.Target) string { return textAt(target, "kind") }

func textAt(target *editor.Target, keys ...string) string {
	if node := yamlfile.Lookup(target.Owner, keys...); node != nil {
		return node.Value
	}
	return ""
}
