package apiserver

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"

	enginescheme "github.com/argoproj/gitops-engine/pkg/utils/kube/scheme"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgo "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// extensions has the kinds that the servers inside kube-apiserver add.
var extensions = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		apiextensions.AddToScheme, apiextensionsv1.AddToScheme, apiregistration.AddToScheme, apiregistrationv1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
})

// schemeOf returns the scheme of a built-in kind, else nil. The first two have Kubernetes' own defaults and conversions.
func schemeOf(kind schema.GroupVersionKind) *runtime.Scheme {
	for _, scheme := range []*runtime.Scheme{enginescheme.Scheme, extensions(), clientgo.Scheme} {
		if scheme.Recognizes(kind) {
			return scheme
		}
	}
	return nil
}

// kubernetesMinor is the release whose Go types are linked.
const kubernetesMinor = 32

// CheckServed returns a [*Rejection] for a version of a built-in kind that Kubernetes has removed. Apply takes such a
// version, since an object may be live in it on an older cluster.
func CheckServed(kind schema.GroupVersionKind) error {
	typed, _ := clientgo.Scheme.New(kind) // a custom kind has no type
	if version, ok := typed.(interface{ APILifecycleRemoved() (int, int) }); ok {
		if _, minor := version.APILifecycleRemoved(); minor <= kubernetesMinor {
			reason := fmt.Sprintf("Kubernetes 1.%d and later do not serve %s; use a newer version", minor, kind.GroupVersion())
			return &Rejection{Field: "apiVersion", Reason: reason}
		}
	}
	return nil
}

// A protoMessage is a built-in object, which etcd holds as protobuf: an empty list or map comes back as none.
type protoMessage interface {
	runtime.Object
	Marshal() ([]byte, error)
	Reset()
	Unmarshal([]byte) error
}

func (k *kind) storeBuiltin(object, old *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	typed, err := k.scheme.New(k.GroupVersionKind)
	if err != nil {
		return nil, err
	}
	if err := decode(object.Object, typed); err != nil {
		return nil, err
	}
	if service, ok := typed.(*corev1.Service); ok {
		allocate(service, old)
	}
	if typed, err = k.defaultAndConvert(typed); err != nil {
		return nil, reject(err)
	}
	if message, ok := typed.(protoMessage); ok {
		data, err := message.Marshal()
		if message.Reset(); err != nil {
			return nil, err
		}
		if err := message.Unmarshal(data); err != nil {
			return nil, err
		}
		if typed, err = k.defaultAndConvert(message); err != nil {
			return nil, reject(err)
		}
	}
	stored := &unstructured.Unstructured{}
	if err := kubejson.Unmarshal(kube.JSON(typed), &stored.Object); err != nil {
		return nil, err
	}
	stored.SetGroupVersionKind(k.GroupVersionKind)
	// Kubernetes prints creationTimestamp: null in a template until 1.33, as these Go types do, and no longer from 1.34.
	if spec := stored.Object["spec"]; !bytes.Contains(kube.JSON(old.Object["spec"]), []byte(`"creationTimestamp":null`)) {
		dropNullTimestamps(spec)
	}
	if k.keepsUnknown {
		copyUnknown(kube.SchemaOf(k.GroupKind()), object.Object, stored.Object)
	}
	return stored, nil
}

func dropNullTimestamps(value any) {
	for step, child := range (fieldpath.Step{Kind: fieldpath.Every}).Follow(value) {
		if metadata, ok := child.(map[string]any); ok && step.Key == "metadata" && metadata["creationTimestamp"] == nil {
			delete(metadata, "creationTimestamp")
		}
		dropNullTimestamps(child)
	}
}

// defaultAndConvert goes through the internal version, which for instance moves a Secret's stringData into its data.
func (k *kind) defaultAndConvert(typed runtime.Object) (runtime.Object, error) {
	k.scheme.Default(typed)
	if !k.scheme.Recognizes(k.GroupKind().WithVersion(runtime.APIVersionInternal)) {
		return typed, nil
	}
	internal, err := k.scheme.ConvertToVersion(typed, runtime.InternalGroupVersioner)
	if err != nil {
		return nil, err
	}
	return k.scheme.ConvertToVersion(internal, k.GroupVersion())
}

// A real server picks these from the cluster's ranges. The address is one that is reserved for examples.
const (
	someClusterIP = "192.0.2.1"
	firstNodePort = 30000
)

// allocate gives a Service addresses, families and ports where it leaves them empty: those that it has been given, or else new ones.
func allocate(service *corev1.Service, live *unstructured.Unstructured) {
	var old corev1.Service
	if decode(live.Object, &old) != nil || service.Spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	spec := &service.Spec
	if spec.ClusterIP == "" {
		spec.ClusterIP, spec.ClusterIPs = old.Spec.ClusterIP, old.Spec.ClusterIPs
	}
	isNew := old.Name == ""
	if spec.ClusterIP == "" && isNew {
		spec.ClusterIP = someClusterIP
	}
	if isNew {
		old.Spec.ClusterIPs, old.Spec.IPFamilies = []string{spec.ClusterIP}, []corev1.IPFamily{corev1.IPv4Protocol}
		old.Spec.HealthCheckNodePort = firstNodePort + int32(len(spec.Ports))
	}
	if len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = old.Spec.ClusterIPs
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = old.Spec.IPFamilies
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, old.Spec.HealthCheckNodePort)
	}
	hasNodePorts := spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
	for i, port := range spec.Ports {
		j := slices.IndexFunc(old.Spec.Ports, func(other corev1.ServicePort) bool { return other.Name == port.Name })
		if hasNodePorts && port.NodePort == 0 && j >= 0 {
			spec.Ports[i].NodePort = old.Spec.Ports[j].NodePort
		} else if hasNodePorts && port.NodePort == 0 && isNew && ptr.Deref(spec.AllocateLoadBalancerNodePorts, true) {
			spec.Ports[i].NodePort = firstNodePort + int32(i)
		}
	}
}

// copyUnknown gives back the fields that the Go types lack.
func copyUnknown(at *kube.Schema, from, to any) {
	switch from := from.(type) {
	case map[string]any:
		to, _ := to.(map[string]any)
		for key, value := range from {
			if to != nil && at.Shape() == kube.Object && at.Field(key) == nil {
				to[key] = value
			} else {
				copyUnknown(at.Field(key), value, to[key])
			}
		}
	case []any:
		to, _ := to.([]any)
		for i := range min(len(from), len(to)) {
			copyUnknown(at.Elem(), from[i], to[i])
		}
	}
}

// checkExtensionFields refuses an unknown field in a CustomResourceDefinition or an APIService, whose types take any.
func (k *kind) checkExtensionFields(object *unstructured.Unstructured) error {
	if k.scheme != extensions() || k.keepsUnknown {
		return nil
	}
	if path := firstUnknown(kube.Schemas{}.Of(k.GroupKind()), object.Object); path != nil {
		return &Rejection{Field: path.String(), Reason: "field not declared in schema"}
	}
	return nil
}

func firstUnknown(at *kube.Schema, value any) fieldpath.Path {
	if at.Shape() == kube.Unknown || at.Shape() == kube.Scalar {
		return nil
	}
	for step, child := range (fieldpath.Step{Kind: fieldpath.Every}).Follow(value) {
		reached := at.Follow(step)
		if len(reached) == 0 {
			return fieldpath.Path{step}
		}
		if rest := firstUnknown(reached[0], child); rest != nil {
			return fieldpath.Path{step}.Append(rest...)
		}
	}
	return nil
}
