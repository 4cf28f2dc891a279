# One set of build flags everywhere: each different set compiles client-go again.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS)) -trimpath
export PATH := $(CURDIR)/bin/tools:$(PATH)

ALL_SERVICES := $(notdir $(wildcard services/*))
SERVICES := $(or $(SERVICE),$(ALL_SERVICES))
MODULES := $(if $(SERVICE),services/$(SERVICE),pkg $(addprefix services/,$(ALL_SERVICES)) test)
ifneq ($(filter-out $(ALL_SERVICES),$(SERVICES)),)
$(error SERVICE must be one of: $(ALL_SERVICES))
endif

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X github.com/quintet-dev/quintet/pkg/operator.version=$(VERSION)

.DEFAULT_GOAL := help
.PHONY: help demo up down test build tools generate tidy lint

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: tools build bin/sandbox ## Show all five operators at work in a sandbox
	@bin/sandbox demo

up: tools build bin/sandbox ## Start a sandbox and leave it running
	@bin/sandbox up

down: bin/sandbox ## Stop that sandbox
	@bin/sandbox down

test: tools build bin/sandbox ## Run every test; SERVICE=<name> narrows it to one operator
	go test -count=1 -timeout 30m $(TESTFLAGS) $(MODULES:%=./%/...) $(if $(SERVICE),./test/e2e)

build: $(addprefix bin/,$(SERVICES)) ## Build the operators into bin/

tools: ## Put the sandbox's programs into bin/tools
	@scripts/tools.sh etcd kwok kube-apiserver kube-controller-manager kube-scheduler kubectl helm

generate: ## Regenerate deep copies, CRDs, RBAC and the charts' shared files
	@scripts/tools.sh controller-gen
	@scripts/generate.sh $(SERVICES)

tidy: ## Bring every go.mod up to date, on the same versions
	go work sync
	@for module in $(MODULES); do (cd $$module && GOWORK=off go mod tidy) || exit; done

lint: ## Run the linters, and check that generated files and go.mod files are current
	@scripts/tools.sh controller-gen golangci-lint shellcheck
	golangci-lint run $(MODULES:%=./%/...)
	@for module in $(MODULES); do echo "go vet $$module"; (cd $$module && GOWORK=off go vet ./...) || exit; done
ifndef SERVICE
	shellcheck scripts/*.sh .ci/run
	scripts/check-modules.sh $(MODULES)
	scripts/check-generated.sh $(SERVICES)
endif

# Go decides what is out of date. Binaries are built outside the workspace, from their own go.mod alone.
$(addprefix bin/,$(ALL_SERVICES)): bin/%: FORCE
	@echo "build $@"
	@cd services/$* && GOWORK=off go build -ldflags '$(LDFLAGS)' -o ../../$@ .

bin/sandbox: FORCE
	@echo "build $@"
	@cd test && GOWORK=off go build -ldflags '-s -w' -o ../$@ ./cmd/sandbox

FORCE:
