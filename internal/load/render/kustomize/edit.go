package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// Options are an Application's, with those that Argo CD 3 added.
type Options struct {
	v1alpha1.ApplicationSourceKustomize
	IgnoreMissingComponents bool `json:"ignoreMissingComponents,omitempty"`
	LabelIncludeTemplates   bool `json:"labelIncludeTemplates,omitempty"`

	// AnyFile lets a kustomization load files from the whole repository, as --load-restrictor LoadRestrictionsNone does.
	AnyFile bool `json:"-"`
	// AppOriginsOnly says that origins are wanted only if there is an Application or an ApplicationSet among the objects.
	AppOriginsOnly bool `json:"-"`
}

// IsZero reports whether Argo CD would drop the options.
func (o Options) IsZero() bool {
	return o.ApplicationSourceKustomize.IsZero() && !o.IgnoreMissingComponents
}

// edit writes the Application's options into its kustomization.
func edit(in source.Input, k *types.Kustomization, options Options) error {
	k.NamePrefix, k.NameSuffix = cmp.Or(options.NamePrefix, k.NamePrefix), cmp.Or(options.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(options.Namespace, k.Namespace)
	for _, component := range options.Components {
		if _, _, err := in.Repo.Resolve(path.Join(in.Dir, component)); err != nil && options.IgnoreMissingComponents {
			continue
		}
		if !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
	return cmp.Or(setImages(k, options, in.Env), setReplicas(k, options), addLabels(k, options, in.Env),
		addAnnotations(k, options, in.Env), addPatches(k, options))
}

// imageReference is NAME[:TAG][@DIGEST]. A colon before a slash belongs to a registry's port.
var imageReference = regexp.MustCompile(`^([^@=]*?)(?::([\w.*-]*))?(?:@([^@=]*))?$`)

// setImages replaces the entries for the same images. A star keeps that part of the old entry.
func setImages(k *types.Kustomization, options Options, env source.Env) error {
	if len(options.Images) == 0 {
		return nil
	}
	old := map[string]types.Image{}
	for _, image := range k.Images {
		old[image.Name] = image
	}
	for _, text := range options.Images {
		image, err := parseImage(env.Expand(string(text)))
		if err != nil {
			return err
		}
		keepIfStar(&image.NewName, old[image.Name].NewName)
		keepIfStar(&image.NewTag, old[image.Name].NewTag)
		keepIfStar(&image.Digest, old[image.Name].Digest)
		k.Images = append(slices.DeleteFunc(k.Images, func(i types.Image) bool { return i.Name == image.Name }), image)
	}
	slices.SortStableFunc(k.Images, func(a, b types.Image) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

func parseImage(text string) (types.Image, error) {
	name, reference, renamed := strings.Cut(text, "=")
	if !renamed {
		reference = text
	}
	parts := imageReference.FindStringSubmatch(reference)
	if parts == nil || reference == "" || !renamed && parts[1] == reference {
		return types.Image{}, fmt.Errorf("kustomize.images: %q is not NAME:TAG, NAME@DIGEST or NAME=NEW[:TAG]", text)
	}
	if renamed {
		return types.Image{Name: name, NewName: parts[1], NewTag: parts[2], Digest: parts[3]}, nil
	}
	return types.Image{Name: parts[1], NewTag: parts[2], Digest: parts[3]}, nil
}

func keepIfStar(field *string, old string) {
	if *field == "*" {
		*field = old
	}
}

func setReplicas(k *types.Kustomization, options Options) error {
	for _, replica := range options.Replicas {
		count, err := replica.GetIntCount()
		if err != nil {
			return fmt.Errorf("kustomize.replicas: %w", err)
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(r types.Replica) bool { return r.Name == replica.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: int64(count)})
	}
	return nil
}

func addLabels(k *types.Kustomization, options Options, env source.Env) error {
	if len(options.CommonLabels) == 0 {
		return nil
	}
	if options.LabelIncludeTemplates && !options.LabelWithoutSelector {
		return errors.New("kustomize.labelIncludeTemplates needs kustomize.labelWithoutSelector")
	}
	labels := &k.CommonLabels //nolint:staticcheck // `kustomize edit add label` still writes this field
	if options.LabelWithoutSelector {
		templates := options.LabelIncludeTemplates
		i := slices.IndexFunc(k.Labels, func(l types.Label) bool { return !l.IncludeSelectors && l.IncludeTemplates == templates })
		if i < 0 {
			i, k.Labels = len(k.Labels), append(k.Labels, types.Label{IncludeTemplates: templates})
		}
		labels = &k.Labels[i].Pairs
	}
	return addPairs(labels, options.CommonLabels, env.Expand, options.ForceCommonLabels, "forceCommonLabels")
}

func addAnnotations(k *types.Kustomization, options Options, env source.Env) error {
	expand := func(value string) string { return value }
	if options.CommonAnnotationsEnvsubst {
		expand = env.Expand
	}
	return addPairs(&k.CommonAnnotations, options.CommonAnnotations, expand, options.ForceCommonAnnotations, "forceCommonAnnotations")
}

func addPairs(to *map[string]string, pairs map[string]string, expand func(string) string, force bool, forceOption string) error {
	if *to == nil {
		*to = map[string]string{}
	}
	for key, value := range pairs {
		if _, taken := (*to)[key]; taken && !force {
			return fmt.Errorf("the kustomization already sets %s; kustomize.%s overrides it", key, forceOption)
		}
		(*to)[key] = expand(value)
	}
	return nil
}

// addPatches converts through JSON, in which Argo CD's type and Kustomize's are the same.
func addPatches(k *types.Kustomization, options Options) error {
	text, err := json.Marshal(options.Patches)
	if err != nil {
		return err
	}
	var patches []types.Patch
	if err := json.Unmarshal(text, &patches); err != nil {
		return fmt.Errorf("kustomize.patches: %w", err)
	}
	k.Patches = append(k.Patches, patches...)
	return nil
}
