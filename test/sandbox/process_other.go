//go:build !linux

package sandbox

import "syscall"

// With no death signal here, the child stays in our process group so that Ctrl-C reaches it too.
func childAttributes() *syscall.SysProcAttr { return nil }
