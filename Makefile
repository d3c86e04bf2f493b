# Static binaries, and one build cache for building, testing and linting.
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
ARCHIVE = driftrules_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)
LDFLAGS = -X github.com/driftrules/driftrules/internal/base/settings.release=$(VERSION)
CONCURRENT = ./internal/load/... ./internal/server/...
BENCHMARKED = $(sort $(dir $(shell grep -rl --include='*_test.go' '^func Benchmark' .)))

.DEFAULT_GOAL := help
.PHONY: help build example test race lint api e2e e2e-oldest differential predict-differential bench generate picture pin completions dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build driftrules and cmp-server into bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

example: ## Compile the example app's rules into ignoreDifferences
	go run ./cmd/driftrules compile examples/commit/shop

test: ## Run the tests; needs Go alone
	go test ./...

race: ## Test the packages that run concurrently with the race detector; needs a C compiler
	CGO_ENABLED=1 go test -race -timeout 20m $(CONCURRENT)

lint: ## Run golangci-lint
	golangci-lint run

api: ## Compare the exported API of pkg/ with each release's
	.ci/api check

e2e: ## Run the scenarios on a real Argo CD (ARGOCD_VERSION or ARGOCD_BINARY picks it)
	go test -tags e2e -count=1 -timeout 20m ./e2e/...

e2e-oldest: ## Run the scenarios that depend on the version on the oldest supported Argo CD
	ARGOCD_VERSION=2.12.3 go test -tags e2e -count=1 -timeout 20m -short ./e2e

differential: ## Hold diff to a real Argo CD's verdicts on many drawn objects (SEED picks others)
	go test -tags e2e -count=1 -timeout 30m -v -run 'TestDifferential/(side|merge)$$' ./e2e \
		-differential.objects 104 -differential.rounds 3 -differential.seed $(or $(SEED),1)

predict-differential: ## Hold predict to a real Argo CD on the charts and operators in the folder INPUTS
	test -d '$(INPUTS)'
	status=0; for serverSide in false true; do \
		go test -tags e2e -count=1 -timeout 30m -v -run TestPredictRealInput ./e2e \
			-predict.inputs '$(abspath $(INPUTS))' -predict.server-side=$$serverSide || status=1; \
	done; exit $$status

bench: ## Measure speed and memory against their baselines
	go test -tags e2e -run '^$$' -bench . -benchtime 1x -timeout 40m -p 1 $(BENCHMARKED)

generate: ## Rewrite the reference tables, the JSON Schema and the outputs shown in the docs
	UPDATE=1 go test -count=1 -run Current ./docs ./manifests ./internal/report ./internal/server/sidecar

picture: ## Draw docs/audit.png from example data; needs Chromium
	go test -tags e2e -count=1 ./e2e/browser -run TestPicture -picture $(CURDIR)/docs/audit.png

pin: ## Record what this checkout stores and offers, as testdata/released/$(RELEASE)
	.ci/api record $(RELEASE)
	go test -count=1 ./internal/compat -pin $(RELEASE)

completions: ## Write the shells' completion scripts into bin/completions
	mkdir -p bin/completions
	GOOS= GOARCH= go build -o bin/completions/generator ./cmd/driftrules
	for shell in bash zsh fish powershell; do bin/completions/generator completion $$shell > bin/completions/driftrules.$$shell || exit 1; done
	rm bin/completions/generator

dist: completions ## Pack both binaries for this platform into dist/
	rm -rf dist/$(ARCHIVE)
	go build -trimpath -ldflags '-s -w $(LDFLAGS)' -o dist/$(ARCHIVE)/ ./cmd/...
	cp -R LICENSE README.md plugin.yaml driftrules.schema.json bin/completions dist/$(ARCHIVE)/
	cd dist/$(ARCHIVE) && tar -czf ../$(ARCHIVE).tar.gz *
	rm -r dist/$(ARCHIVE)

clean: ## Remove what the build made
	rm -rf bin dist
