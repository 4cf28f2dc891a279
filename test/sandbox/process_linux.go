package sandbox

import "syscall"

// A process group of its own keeps Ctrl-C from the child, which we stop in order; the death signal covers our being killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
