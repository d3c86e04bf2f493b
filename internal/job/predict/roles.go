package predict

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"

	"github.com/driftrules/driftrules/internal/argocd/compare"
)

const aggregator = "clusterrole-aggregation-controller"

var builtinRoles = sync.OnceValue(bootstrappolicy.ClusterRoles)

func clusterRoles(objects []*unstructured.Unstructured) (roles []rbacv1.ClusterRole) {
	for _, object := range objects {
		var role rbacv1.ClusterRole
		if object != nil && object.GroupVersionKind() == rbacv1.SchemeGroupVersion.WithKind("ClusterRole") &&
			runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role) == nil {
			roles = append(roles, role)
		}
	}
	return roles
}

// aggregateRoles fills the app's aggregated ClusterRoles from Kubernetes' own, the installed ones and the app's.
func aggregateRoles(app *compare.App, installed []rbacv1.ClusterRole) error {
	all := sync.OnceValue(func() map[string]rbacv1.ClusterRole {
		byName := map[string]rbacv1.ClusterRole{}
		for _, role := range slices.Concat(builtinRoles(), installed, clusterRoles(app.Objects)) {
			byName[role.Name] = role
		}
		return byName
	})
	for i, p := range app.Pairs {
		for _, role := range clusterRoles([]*unstructured.Unstructured{p.Live}) {
			if role.AggregationRule == nil {
				continue
			}
			role.Rules = aggregatedRules(role, all(), map[string]bool{})
			content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&role)
			if err != nil {
				return err
			}
			if app.Pairs[i].Live, err = app.APIServer.Update(&unstructured.Unstructured{Object: content}, p.Live, aggregator); err != nil {
				return err
			}
		}
	}
	return nil
}

// aggregatedRules takes the rules in the controller's order: by selector, and then by the roles' names.
func aggregatedRules(role rbacv1.ClusterRole, all map[string]rbacv1.ClusterRole, visited map[string]bool) (rules []rbacv1.PolicyRule) {
	if visited[role.Name] = true; role.AggregationRule == nil {
		return role.Rules
	}
	for _, written := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&written)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if err != nil || visited[name] || !selector.Matches(labels.Set(all[name].Labels)) {
				continue
			}
			for _, rule := range aggregatedRules(all[name], all, visited) {
				if !slices.ContainsFunc(rules, func(other rbacv1.PolicyRule) bool { return reflect.DeepEqual(rule, other) }) {
					rules = append(rules, rule)
				}
			}
		}
	}
	return rules
}
