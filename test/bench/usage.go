package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc, on every platform that Go supports.
const clockTick = 10 * time.Millisecond

// usage is what a process has used since it started, as Linux counts it. Memory is in MiB.
type usage struct {
	cpu time.Duration
	// peak is the highest resident set size, which includes the pages of the binary that were mapped.
	peak float64
	// binary is how much of the resident set those pages are now.
	binary float64
}

func usageOf(pid int) (usage, error) {
	stat, statErr := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	status, statusErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err := errors.Join(statErr, statusErr); err != nil {
		return usage{}, fmt.Errorf("the benchmark needs Linux's /proc: %w", err)
	}
	return parseUsage(string(stat), string(status))
}

func parseUsage(stat, status string) (usage, error) {
	// The program's name comes in parentheses and may hold anything.
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) < 13 {
		return usage{}, fmt.Errorf("no CPU times in %q", stat)
	}
	user, userErr := strconv.Atoi(fields[11])
	system, systemErr := strconv.Atoi(fields[12])
	peak, peakErr := mebibytes(status, "VmHWM")
	binary, binaryErr := mebibytes(status, "RssFile")
	return usage{time.Duration(user+system) * clockTick, peak, binary}, errors.Join(userErr, systemErr, peakErr, binaryErr)
}

func mebibytes(text, key string) (float64, error) {
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(valueOf(text, key), " kB"), 64)
	return kibibytes / 1024, err
}

// valueOf reads a line of the form "key: value".
func valueOf(text, key string) string {
	for line := range strings.Lines(text) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func describeMachine() string {
	cpus, _ := os.ReadFile("/proc/cpuinfo")
	memory, _ := os.ReadFile("/proc/meminfo")
	total, _ := mebibytes(string(memory), "MemTotal")
	return fmt.Sprintf("%d cores (%s), %.0f GiB, %s", runtime.NumCPU(), valueOf(string(cpus), "model name"), total/1024, runtime.Version())
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg")
	lastMinute, _, _ := strings.Cut(string(text), " ")
	return lastMinute
}
