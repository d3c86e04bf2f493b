package live

import "syscall"

// endWithParent keeps a server that asks for no login from outliving a killed driftrules.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
