version: 2
updates:
  # Lint wants one version of a dependency in all modules, so each group is one pull request across all of them.
  - package-ecosystem: gomod
    directories: [/pkg, /services/*, /cli, /test]
    schedule:
      interval: weekly
    groups:
      kubernetes:
        patterns: [k8s.io/*, sigs.k8s.io/*, helm.sh/*, github.com/fluxcd/*]
      others:
        patterns: ["*"]
  # scripts/tools itself is left out: its Kubernetes replace directives must move together, by hand.
  - package-ecosystem: gomod
    directories: [/scripts/tools/actionlint, /scripts/tools/caroots, /scripts/tools/golangci-lint, /scripts/tools/govulncheck,
      /scripts/tools/kind, /scripts/tools/kwok, /scripts/tools/shellcheck]
    schedule:
      interval: monthly
    groups:
      tools:
        patterns: ["*"]
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/*]
    schedule:
      interval: monthly
    groups:
      actions:
        patterns: ["*"]
