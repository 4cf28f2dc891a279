module github.com/quintet-dev/quintet/scripts/tools/shellcheck

go 1.26.0

tool github.com/wasilibs/go-shellcheck/cmd/shellcheck

require (
	github.com/tetratelabs/wazero v1.9.0 // indirect
	github.com/wasilibs/go-shellcheck v0.11.1 // indirect
)
