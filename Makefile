# Static binaries, and one build cache for building, testing and linting.
export CGO_ENABLED := 0

.DEFAULT_GOAL := help
.PHONY: help build example test lint e2e bench clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build driftrules and cmp-server into bin/
	go build -o bin/ ./cmd/...

example: ## Compile the example app's rules into ignoreDifferences
	go run ./cmd/driftrules compile examples/commit/shop

test: ## Run the tests; needs Go alone
	go test ./...

lint: ## Run golangci-lint
	golangci-lint run

e2e: ## Run the scenarios on a real Argo CD (ARGOCD_VERSION or ARGOCD_BINARY picks it)
	go test -tags e2e -count=1 -timeout 20m ./e2e/...

bench: ## Measure speed and memory against their baselines
	go test -tags e2e -run '^$$' -bench . -benchtime 1x -timeout 40m -p 1 ./...

clean: ## Remove what the build made
	rm -rf bin dist
