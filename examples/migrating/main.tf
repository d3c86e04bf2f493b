variable "env" {}

resource "kubernetes_deployment_v1" "api" {
  metadata {
    name = "api-${var.env}"
  }
  spec {
    selector {
      match_labels = { app = "api" }
    }
    template {
      metadata {
        labels = { app = "api" }
      }
      spec {
        container {
          name  = "app"
          image = "example.com/api:1"
        }
      }
    }
  }
  lifecycle {
    ignore_changes = [spec[0].template[0].spec[0].container[0].resources]
  }
}
