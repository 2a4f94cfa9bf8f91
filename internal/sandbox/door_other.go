//go:build !linux

package sandbox

const receiveFlags = 0
