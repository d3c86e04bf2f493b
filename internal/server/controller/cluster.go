package controller

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"
)

var (
	argoVersion        = schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}
	applicationKind    = argoVersion.WithKind("Application")
	applicationSetKind = argoVersion.WithKind("ApplicationSet")
)

// A Cluster says where the Applications are.
type Cluster struct {
	Config *rest.Config
	// Namespaces holds at least one. The empty name stands for all.
	Namespaces []string
	// Home has the Lease, and the Events that are about no one Application.
	Home string
	// DryRun writes nothing: no patch, no Event and no Lease.
	DryRun bool
	Log    *slog.Logger
}

// connect returns the configuration for clients, and sends what their libraries log to c.Log.
func (c Cluster) connect() *rest.Config {
	runtimelog.SetLogger(logr.FromSlogHandler(c.Log.Handler()))
	klog.SetSlogLogger(c.Log)
	config := rest.CopyConfig(c.Config)
	// The API server's own fairness paces requests better than client-go's 5 requests a second.
	config.QPS, config.UserAgent = -1, component
	return config
}

// listMetadata returns what it could list in the namespaces, together with the errors.
func (c Cluster) listMetadata(
	ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, options ...client.ListOption,
) (items []metav1.PartialObjectMetadata, errs error) {
	for _, namespace := range c.Namespaces {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(newList(kind).GroupVersionKind())
		if err := reader.List(ctx, list, append(options, client.InNamespace(namespace))...); err != nil {
			errs = errors.Join(errs, fmt.Errorf("listing %ss: %w", kind.Kind, err))
		}
		items = append(items, list.Items...)
	}
	return items, errs
}

func newObject(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

// leaseIn stands for the controller itself, whether or not it elects a leader.
func leaseIn(namespace string) *unstructured.Unstructured {
	lease := newObject(coordinationv1.SchemeGroupVersion.WithKind("Lease"))
	lease.SetNamespace(namespace)
	lease.SetName(leaseName)
	return lease
}

func newList(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(argoVersion.WithKind(kind.Kind + "List"))
	return list
}
