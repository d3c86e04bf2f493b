package manifests_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
)

func TestControllerIsHardenedLikeTheSidecar(t *testing.T) {
	var deployment appsv1.Deployment
	decodeFile(t, "controller/deployment.yaml", &deployment)
	controller := deployment.Spec.Template.Spec.Containers[0]
	_, sidecar := component(t)
	if diff := cmp.Diff(sidecar.SecurityContext, controller.SecurityContext); diff != "" {
		t.Errorf("-sidecar +controller:\n%s", diff)
	}
	if controller.Image != sidecar.Image {
		t.Errorf("the image is %s, and the sidecar's %s", controller.Image, sidecar.Image)
	}
}
