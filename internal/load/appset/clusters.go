package appset

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/argoproj/argo-cd/v2/applicationset/utils"
	"github.com/argoproj/argo-cd/v2/common"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/base/kube"
)

// A Cluster is what the clusters generator reads of a cluster's Secret.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

const localClusterName = "in-cluster"

// ReadClusters reads cluster Secrets, as kubectl prints them or as people write them. The result is never nil without an error.
// Credentials are not read, and no error holds a Secret's value.
func ReadClusters(objects []*unstructured.Unstructured) ([]Cluster, error) {
	var secrets []*unstructured.Unstructured
	for _, object := range objects {
		var err error
		if secrets, err = kube.AppendObjects(secrets, object.Object); err != nil {
			return nil, err
		}
	}
	clusters := []Cluster{}
	for _, secret := range secrets {
		// Other objects are harmless beside cluster Secrets, as in the output of kubectl get secrets.
		secretType := kube.Texts(secret, "metadata", "labels")[common.LabelKeySecretType]
		if secretType != common.LabelValueSecretTypeCluster {
			continue
		}
		if secret.GetKind() != "Secret" {
			return nil, fmt.Errorf("the %s %s has the label of a cluster, but only a Secret can be read; "+
				"write kind: Secret, with its name and server under stringData", secret.GetKind(), secret.GetName())
		}
		cluster, err := readCluster(secret)
		if err != nil {
			return nil, fmt.Errorf("the Secret %s: %w", secret.GetName(), err)
		}
		clusters = append(clusters, cluster)
	}
	if len(clusters) == 0 && len(secrets) > 0 {
		return nil, fmt.Errorf("no Secret has the label %s: %s", common.LabelKeySecretType, common.LabelValueSecretTypeCluster)
	}
	return clusters, nil
}

func readCluster(secret *unstructured.Unstructured) (Cluster, error) {
	cluster := Cluster{Labels: kube.Texts(secret, "metadata", "labels"), Annotations: kube.Texts(secret, "metadata", "annotations")}
	// It repeats the whole Secret, and a template could copy it into an Application.
	delete(cluster.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
	plain, encoded := kube.Texts(secret, "stringData"), kube.Texts(secret, "data")
	fields := map[string]*string{"name": &cluster.Name, "server": &cluster.Server, "project": &cluster.Project}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		text, ok := plain[key]
		if !ok {
			decoded, err := base64.StdEncoding.DecodeString(encoded[key])
			if err != nil {
				return cluster, fmt.Errorf("data.%s is not base64; plain text belongs under stringData", key)
			}
			text = string(decoded)
		}
		*fields[key] = text
	}
	if cluster.Server == "" {
		return cluster, fmt.Errorf("it has no %q under data or stringData", "server")
	}
	return cluster, nil
}

func (e *expansion) clusters(config any) ([]params, error) {
	generator, err := decode[struct {
		Selector metav1.LabelSelector `json:"selector"`
		Values   map[string]string    `json:"values"`
		FlatList bool                 `json:"flatList"`
	}](config)
	if err != nil {
		return nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(&generator.Selector)
	if err != nil {
		return nil, fmt.Errorf("selector: %w", err)
	}
	if e.Clusters == nil {
		return nil, missingInput{fmt.Errorf("this generator %w", ErrNeedsClusters)}
	}
	// The local cluster needs no Secret. Without one it has no labels, and any selector leaves it out.
	addLocal := selector.Empty()
	byName := map[string]Cluster{}
	for _, cluster := range e.Clusters {
		if selector.Matches(labels.Set(cluster.Labels)) {
			byName[cluster.Name] = cluster
			addLocal = addLocal && cluster.Server != v1alpha1.KubernetesInternalAPIServerAddr
		}
	}
	var generated []params
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		cluster := byName[name]
		p := clusterParams(cluster)
		metadata, prefix := p, "metadata."
		if e.spec.GoTemplate {
			metadata, prefix = params{}, ""
			p["metadata"] = metadata
		}
		e.setGroup(metadata, prefix+"labels", cluster.Labels)
		e.setGroup(metadata, prefix+"annotations", cluster.Annotations)
		generated = append(generated, p)
	}
	if addLocal {
		generated = append(generated, clusterParams(Cluster{Name: localClusterName, Server: v1alpha1.KubernetesInternalAPIServerAddr}))
	}
	for _, p := range generated {
		if err := e.addValues(p, generator.Values); err != nil {
			return nil, err
		}
	}
	if generator.FlatList {
		return []params{{"clusters": generated}}, nil
	}
	return generated, nil
}

func clusterParams(cluster Cluster) params {
	return params{
		"name": cluster.Name, "nameNormalized": utils.SanitizeName(cluster.Name), "server": cluster.Server, "project": cluster.Project,
	}
}
