package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "RECORDER_ISOLATED"

// runIsolated runs this program again in a network namespace of its own, so that no provider reaches a cloud.
func runIsolated(ctx context.Context, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	again := attached(ctx, self, args...)
	again.Env = append(os.Environ(), isolatedVariable+"=1")
	again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		again.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := again.Start(); err != nil {
		return fmt.Errorf("make a network namespace, which needs root or user namespaces: %w", err)
	}
	return again.Wait()
}

// onlyLoopback brings up loopback, and fails if there is any other way out.
func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, other := range interfaces {
		if other.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			return fmt.Errorf("$%s is set, but the network interface %s is up", isolatedVariable, other.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("bring up loopback", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}
