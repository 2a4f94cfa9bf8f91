package sandbox

import "golang.org/x/sys/unix"

// receiveFlags keeps one sandbox's socket from being inherited by the next.
const receiveFlags = unix.MSG_CMSG_CLOEXEC
