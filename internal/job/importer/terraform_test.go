package importer

import (
	"fmt"
	"strings"
	"testing"
)

const deployment = `resource "kubernetes_deployment_v1" "web" {
  metadata { name = "web" }
  spec {
    template {
      spec {
        container { name = "app" }
        container { name = var.sidecar }
        dynamic "volume" {}
        volume { name = "data" }
      }
    }
  }
  lifecycle { ignore_changes = [%s] }
}
`

func TestTerraformBlocks(t *testing.T) {
	const pod, podPath = "spec[0].template[0].spec[0].", "spec.template.spec."
	const web = "{target: {kind: Deployment, name: web}, paths: ["
	translations := []translation{
		{`spec[0].strategy[0].rolling_update`, web + `spec.strategy.rollingUpdate], allow: [frozen-type]}`, "allowed"},
		{pod + `volume[0]`, web + `"` + podPath + `volumes[0]"], allow: [shifted-index]}`, "allowed"},
	}
	for _, tt := range []translation{
		{`spec[0].replicas`, `spec.replicas`, ""},
		{`spec.0.replicas`, `spec.replicas`, ""},
		{`"spec.0.replicas"`, `spec.replicas`, ""},
		{`spec[0].min_ready_seconds`, `spec.minReadySeconds`, ""},
		{`metadata[0].annotations["a.b/c*"]`, `'metadata.annotations["a.b/c\*"]'`, ""},
		{`metadata[0].labels.my_key`, `metadata.labels.my_key`, ""},
		{`metadata`, `metadata.labels, metadata.annotations`, "narrower"},
		{pod + `container[0].resources[0].limits`, `"` + podPath + `containers[name=app].resources.limits"`, ""},
		{pod + `container[1].image`, `"` + podPath + `containers[1].image"`, ""},
		{pod + `host_ipc, ` + pod + `toleration`, podPath + `hostIPC, ` + podPath + `tolerations`, ""},
		{`wait_for_rollout, spec[0].paused`, `spec.paused`, "dropped"},
		{`spec[*].replicas, spec[1].replicas, spec[0].paused`, `spec.paused`, "dropped dropped"},
	} {
		translations = append(translations, translation{tt.from, web + tt.want + "]}", tt.notes})
	}
	checkTranslations(t, "main.tf", deployment, "rules", translations)
}

func TestTerraformTypes(t *testing.T) {
	var translations []translation
	for _, tt := range []struct{ resourceType, change, kind, path string }{
		{"daemonset", "spec[0].strategy", "DaemonSet", "spec.updateStrategy"},
		{"daemon_set_v1", "spec[0].strategy[0].type", "DaemonSet", "spec.updateStrategy.type"},
		{"stateful_set_v1", "spec[0].volume_claim_template", "StatefulSet", "spec.volumeClaimTemplates"},
		{"service_v1", "spec[0].cluster_ips", "Service", "spec.clusterIPs"},
		{"service", "spec[0].port[0].node_port", "Service", "spec.ports[0].nodePort"},
		{"secret_v1", `binary_data["tls.key"]`, "Secret", `data["tls.key"]`},
		{"config_map_v1", "binary_data", "ConfigMap", "binaryData"},
		{"storage_class_v1", "storage_provisioner", "StorageClass", "provisioner"},
		{"service_account_v1", "image_pull_secret", "ServiceAccount", "imagePullSecrets"},
		{
			"horizontal_pod_autoscaler_v2beta2", "spec[0].behavior[0].scale_up[0].policy", "HorizontalPodAutoscaler",
			"spec.behavior.scaleUp.policies",
		},
		{
			"mutating_webhook_configuration_v1", "webhook[0].client_config[0].ca_bundle", "MutatingWebhookConfiguration",
			"webhooks[0].clientConfig.caBundle",
		},
		{"persistent_volume_v1", "spec[0].persistent_volume_source[0].csi[0].volume_handle", "PersistentVolume", "spec.csi.volumeHandle"},
		{"api_service_v1", "spec[0].insecure_skip_tls_verify", "APIService", "spec.insecureSkipTLSVerify"},
	} {
		translations = append(translations, translation{
			fmt.Sprintf("kubernetes_%s\" \"x\" {\n lifecycle { ignore_changes = [%s] }", tt.resourceType, tt.change),
			fmt.Sprintf("{target: {kind: %s, name: x}, paths: ['%s']}", tt.kind, tt.path), "",
		})
	}
	checkTranslations(t, "main.tf", "resource \"%s\n metadata { name = \"x\" }\n}", "rules", append(translations,
		translation{"kubernetes_default_service_account\" \"x\" {\n lifecycle { ignore_changes = all }",
			"{target: {kind: ServiceAccount, name: default}, all: true}", ""},
		translation{"kubernetes_labels\" \"x\" {\n lifecycle { ignore_changes = [labels] }", "", "dropped"},
		translation{"aws_instance\" \"x\" {\n lifecycle { ignore_changes = [tags] }", "", ""},
	))
}

func TestTerraformNames(t *testing.T) {
	const template = `locals {
  app  = "web"
  name = "${local.app}-tls"
  loop = local.loop
}
variable "env" { default = "dev" }
resource "kubernetes_secret" "x" {
  metadata {
    %s
  }
  lifecycle { ignore_changes = [data] }
}`
	var translations []translation
	for _, tt := range []translation{
		{"name = \"a\"\nnamespace = \"b\"", ", name: a, namespace: b", ""},
		{`name = local.name`, ", name: web-tls", ""},
		{`name = "${var.env}-${local.app}"`, `, name: "*-web"`, "broader"},
		{`name = "web.${var.env}"`, `, name: 'web\..*'`, "broader"},
		{`name = var.env`, "", "broader"},
		{`name = local.loop`, "", "broader"},
		{`generate_name = "a-"`, "", "broader"},
		{"name = \"a\"\nnamespace = kubernetes_namespace.x.id", ", name: a", "broader"},
	} {
		translations = append(translations, translation{tt.from, "{target: {kind: Secret" + tt.want + "}, paths: [data]}", tt.notes})
	}
	checkTranslations(t, "main.tf", template, "rules", translations)
}

func TestTerraformManifestsAndProviders(t *testing.T) {
	const (
		widget = "manifest = { \"apiVersion\" = \"example.com/v1\", kind = \"Widget\", metadata = { name = \"w\" } }\n"
		target = "{target: {group: example.com, kind: Widget, name: w}, "
	)
	checkTranslations(t, "main.tf", "resource \"kubernetes_manifest\" \"x\" {\n%s\n}", "rules", []translation{
		{
			widget + `computed_fields = ["spec.size", "metadata.labels[\"a.b\"]"]`,
			target + `paths: [spec.size, 'metadata.labels["a.b"]']}`, "broader",
		},
		{
			widget + `computed_fields = ["spec.parts[0].id"]`, target + `paths: ["spec.parts[0].id"], allow: [frozen-list]}`,
			"broader allowed",
		},
		{widget + `lifecycle { ignore_changes = [manifest.spec["size"], wait] }`, target + `paths: [spec.size]}`, "dropped"},
		{widget + `lifecycle { ignore_changes = [manifest] }`, target + `all: true}`, ""},
		{widget + `computed_fields = ["spec[*]", var.more]`, "", "dropped dropped"},
		{widget, "", ""},
		{"manifest = each.value\nlifecycle { ignore_changes = [manifest.spec.size] }", `{paths: [spec.size]}`, "broader"},
	})
	checkTranslations(t, "main.tf", "resource \"kubectl_manifest\" \"x\" {\n%s\n}", "rules", []translation{
		{
			"yaml_body = <<-E\n  apiVersion: v1\n  kind: Pod\n  metadata:\n    name: ${var.a}-web\n  E\noverride_namespace = \"b\"\n" +
				`ignore_fields = ["metadata.annotations.a.b/c"]`,
			`{target: {kind: Pod, name: "*-web", namespace: b}, paths: ['metadata.annotations["a.b/c"]']}`, "broader broader",
		},
		{
			"yaml_body = yamlencode({apiVersion = \"v1\", kind = \"Node\", metadata = {name = \"a\", namespace = \"b\"}})\n" +
				"lifecycle { ignore_changes = [yaml_body] }",
			`{target: {kind: Node, name: a}, all: true}`, "",
		},
		{`yaml_body = file("a.yaml")`, "", ""},
	})
	checkTranslations(t, "main.tf", "locals { keys = [\"^a/\"] }\nprovider \"kubernetes\" {\n%s\n}", "rules", []translation{
		{`ignore_annotations = ["^a\\.b/"]`, `{annotations: [{regex: '^a\.b/'}]}`, "broader"},
		{`ignore_labels = concat(local.keys, var.more, ["^b/"])`, `{labels: [{regex: ^a/}, {regex: ^b/}]}`, "broader dropped"},
		{`ignore_labels = ["instance"]`, `{labels: [{regex: instance}]}`, "broader narrower"},
		{`ignore_labels = ["(", "^a/"]`, `{labels: [{regex: ^a/}]}`, "broader dropped"},
		{`ignore_labels = var.keys`, "", "dropped"},
	})
}

func TestTerraformJSON(t *testing.T) {
	checkTranslations(t, "main.tf.json", `{"locals": {"app": "web"}, "resource": {%s}}`, "rules", []translation{
		{
			`"kubernetes_pod": {"x": {"metadata": {"name": "${local.app}"}, "spec": {"container": [{"name": "a"}, {"name": "b"}]},
			"lifecycle": {"ignore_changes": ["spec[0].container[1].image"]}}}`,
			`{target: {kind: Pod, name: web}, paths: ["spec.containers[name=b].image"]}`, "",
		},
		{
			`"kubernetes_manifest": {"x": {"manifest": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a-${var.b}"}}, ` +
				`"lifecycle": {"ignore_changes": "all"}}}`,
			`{target: {kind: Pod, name: a-*}, all: true}`, "broader",
		},
	})
}

func TestTerraformPastTheNestingLimit(t *testing.T) {
	for _, opening := range []string{"[", "(", "!", `"${`, "a ? b : "} {
		_, _, err := importText(t, "main.tf", "locals {\n a = "+strings.Repeat(opening, 1000))
		if err == nil || !strings.Contains(err.Error(), "main.tf:2: the depth of nesting is past the limit of 200") {
			t.Errorf("%s: %v", opening, err)
		}
	}
}
