# One set of build flags everywhere: each different set compiles client-go again.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS)) -trimpath
export PATH := $(CURDIR)/bin/tools:$(PATH)
# Each checkout has its own cache for the linter. A shared one would report findings with another checkout's paths.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/.lint-cache

ALL_SERVICES := $(notdir $(wildcard services/*))
SERVICES := $(or $(SERVICE),$(ALL_SERVICES))
MODULES := $(if $(SERVICE),services/$(SERVICE),pkg $(addprefix services/,$(ALL_SERVICES)) cli test)
ifneq ($(filter-out $(ALL_SERVICES),$(SERVICES)),)
$(error SERVICE must be one of: $(ALL_SERVICES))
endif

PROGRAMS := $(or $(SERVICE),$(ALL_SERVICES) quintet)

# VERSION, if set, replaces the version that each program takes from its own tags.
export REGISTRY ?= ghcr.io/quintet-dev
export PLATFORMS ?= $(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH)
PREFIX ?= /usr/local

# The commit that test-real upgrades from.
RELEASED := 579d052
CONTROL_PLANE := etcd kube-apiserver kube-controller-manager kube-scheduler kubectl helm

.DEFAULT_GOAL := help
.PHONY: $(shell sed -n 's/^\([a-z-]*\):.*/\1/p' Makefile)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s %s\n", $$1, $$2 } /^##@ / { print "\n" substr($$0, 5) }' $(MAKEFILE_LIST)

##@ Try and develop

demo: tools build bin/sandbox ## Show all five operators at work in a sandbox
	@bin/sandbox demo

up: tools build bin/sandbox ## Start a sandbox and leave it running
	@bin/sandbox up

demo-real: tools-real images-real bin/sandbox ## The demo on real containers (needs root)
	@bin/sandbox --real demo

up-real: tools-real images-real bin/sandbox ## Start a sandbox with a real node and leave it running (needs root)
	@bin/sandbox --real up

down: bin/sandbox ## Stop either sandbox
	@bin/sandbox down

# The slowest packages start first, and tests that mostly wait run more at a time than there are cores.
test: tools build bin/quintet bin/sandbox ## Run every test; SERVICE=<name> narrows it to one operator
	go test -count=1 -timeout 30m -parallel 6 $(TESTFLAGS) ./test/e2e ./test/faults $(MODULES:%=./%/...)

test-real: tools-real images-real bin/sandbox ## Run the tests that need real containers (needs root)
	@scripts/node-packages.sh prometheus
	@scripts/released.sh $(RELEASED) $(ALL_SERVICES)
	go test -count=1 -timeout 40m -parallel 6 $(TESTFLAGS) ./test/real -real
	go test -count=1 -timeout 20m $(TESTFLAGS) ./test/cmd/sandbox -run '^TestReal' -real

test-faults: tools build ## Run the long fault suite, with a crash after every write
	go test -count=1 -timeout 2h ./test/faults -long

test-simulator: ## Play a million random histories against the rollout's step
	GOGC=800 go test -count=1 -timeout 90m ./pkg/rollout -run RandomHistories -histories 1000000

bench: tools build ## Measure the operators; BENCHFLAGS picks scenarios and sizes (docs/performance.md)
	go run ./test/bench $(BENCHFLAGS)

build: $(addprefix bin/,$(PROGRAMS)) ## Build the programs into bin/

tools: ## Put the sandbox's programs into bin/tools
	@scripts/tools.sh $(CONTROL_PLANE) kwok

# The kubelet may not be newer than the API server, nor much older, so both come from conda-forge.
tools-real: ## The same for a real node, and install its container runtime
	@scripts/node-packages.sh
	@TOOLS_FROM= scripts/tools.sh $(CONTROL_PLANE) kubelet kube-proxy coredns

# What the real node's images are made of.
images-real: $(addprefix bin/,$(ALL_SERVICES) quintet workload)
	@GOWORK=off go -C scripts/tools/caroots run . >bin/ca-certificates.crt

generate: ## Regenerate deep copies, CRDs, RBAC, the charts' shared files and deploy/
	@scripts/tools.sh controller-gen helm
	@scripts/generate.sh $(SERVICES)

tidy: ## Bring every go.mod up to date, on the same versions
	go work sync
	@for module in $(MODULES); do (cd $$module && GOWORK=off go mod tidy) || exit; done

lint: ## Run the linters, and check that generated files and go.mod files are current
	@scripts/tools.sh actionlint controller-gen golangci-lint helm shellcheck
	golangci-lint run $(MODULES:%=./%/...)
	@for module in $(MODULES); do echo "go vet $$module"; (cd $$module && GOWORK=off go vet ./...) || exit; done
ifndef SERVICE
	for module in scripts/tools scripts/tools/caroots; do (cd $$module && GOWORK=off golangci-lint run) || exit; done
	shellcheck scripts/*.sh .ci/run
	actionlint
	@for service in $(SERVICES); do helm lint --strict --quiet --kube-version 1.34.0 charts/$$service || exit; done
	scripts/check-modules.sh $(MODULES)
	scripts/check-generated.sh $(SERVICES)
endif

race: tools ## Test each module outside the workspace, under the race detector (needs a C compiler)
	@for module in $(filter-out test,$(MODULES)); do GOWORK=off CGO_ENABLED=1 go -C $$module test -race -count=1 -timeout 30m ./... || exit; done

vulncheck: ## Look for known vulnerabilities that each module's code reaches (needs the internet)
	@scripts/tools.sh govulncheck
	@for module in $(filter-out test,$(MODULES)); do GOWORK=off govulncheck -C $$module ./... || exit; done

changed: ## Print, as JSON, the services touched since the commit BASE
	@scripts/changed.sh "$$BASE"

##@ Ship (takes SERVICE, REGISTRY, PLATFORMS and VERSION)

install: build ## Install the programs into PREFIX/bin
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install $(addprefix bin/,$(PROGRAMS)) "$(DESTDIR)$(PREFIX)/bin"
ifneq ($(filter quintet,$(PROGRAMS)),)
	ln -sf quintet "$(DESTDIR)$(PREFIX)/bin/kubectl-quintet"
	ln -sf quintet "$(DESTDIR)$(PREFIX)/bin/kubectl_complete-quintet"
endif

dist: ## Put binaries, charts, plain manifests and checksums into dist/
	@scripts/tools.sh helm
	@scripts/dist.sh $(PROGRAMS)

images: ## Build the images, with docker or else buildah (or BUILDER)
	@scripts/images.sh build $(SERVICES)

push: dist ## Push the images, and charts that name them, to REGISTRY
	@scripts/images.sh push $(SERVICES)
	@scripts/release.sh push-charts $(SERVICES)

##@ Check what ships

SHIPPED = go test -count=1 -timeout 60m -v ./test/ship -run

test-images: tools images ## Run each image, locked down, against the sandbox, with docker or else podman
	$(SHIPPED) '^TestImages$$' -images

test-dist: tools dist ## Run the unpacked dist/, and what a fresh clone installs, against the sandbox
	$(SHIPPED) '^Test(Dist|AFreshClone)$$' -dist

test-kind: images ## Run the images on kind with the real Flux (needs docker and the internet)
	@scripts/tools.sh helm kind kubectl
	scripts/kind.sh

##@ Release (docs/development.md)

release-tag: ## Check TAG, and print the program and version that it releases
	@scripts/release.sh tag "$$TAG"

sbom: ## Write an SBOM beside each archive in dist/
	@scripts/tools.sh syft
	@scripts/release.sh sbom

sign: ## Sign what was pushed, and the checksums in dist/
	@scripts/tools.sh cosign
	@scripts/release.sh sign $(filter $(ALL_SERVICES),$(PROGRAMS))

release: ## Make a GitHub release of dist/ for TAG
	@scripts/release.sh publish "$$TAG"

# Go decides what is out of date.
$(addprefix bin/,$(ALL_SERVICES) quintet): bin/%: FORCE
	@scripts/build.sh $*

bin/sandbox bin/workload: bin/%: FORCE
	@echo "build $@"
	@cd test && GOWORK=off go build -ldflags '-s -w' -o ../$@ ./cmd/$*

FORCE:
