package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A result is one line of the table.
type result struct {
	what, input, baseline, pawl, ratio, target string
	met                                        bool
}

// atMost compares two times, of which Pawl's may be so many times the longer.
func atMost(factor float64, what, input string, baseline, pawl time.Duration) result {
	r := ratio(pawl, baseline)
	return result{what, input, show(baseline), show(pawl), times(r), "at most " + times(factor), r <= factor}
}

// faster compares two times, of which Pawl's must be so many times the shorter.
func faster(factor float64, what, input string, baseline, pawl time.Duration) result {
	r := ratio(baseline, pawl)
	return result{what, input, show(baseline), show(pawl), times(r) + " faster", "at least " + times(factor) + " faster", r >= factor}
}

func ratio[T ~int | ~int64](a, b T) float64 { return float64(a) / float64(b) }

// digits keeps three significant ones.
func digits(x float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func times(x float64) string { return digits(x) + "x" }

func show(d time.Duration) string {
	if d.Abs() < time.Second {
		return digits(d.Seconds()*1000) + " ms"
	}
	return digits(d.Seconds()) + " s"
}

// number groups the thousands of a count below a million.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%d,%03d", n/1000, n%1000)
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// medians takes turns between the measurements, so that a change in the machine's load falls on all of them.
func medians(repeats int, measurements ...func() time.Duration) []time.Duration {
	samples, middle := make([][]time.Duration, len(measurements)), make([]time.Duration, len(measurements))
	for range repeats {
		for i, measure := range measurements {
			samples[i] = append(samples[i], measure())
			middle[i] = median(samples[i])
		}
	}
	return middle
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

func table(results []result) string {
	text := "| What | Input | Baseline | Pawl | Ratio | Target | Result |\n|---|---|---|---|---|---|---|\n"
	for _, r := range results {
		verdict := "**missed**"
		if r.met {
			verdict = "met"
		}
		text += "| " + strings.Join([]string{r.what, r.input, r.baseline, r.pawl, r.ratio, r.target, verdict}, " | ") + " |\n"
	}
	return text
}

// machine describes the hardware, its load and the programs.
func machine() string {
	field := func(file, pattern string) string {
		text, _ := os.ReadFile(file)
		if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
			return string(match[1])
		}
		return "unknown"
	}
	says := func(command ...string) string {
		out, _ := exec.Command(command[0], command[1:]...).Output()
		return cmp.Or(strings.TrimSpace(string(out)), "unknown")
	}
	memory, _ := strconv.ParseFloat(field("/proc/meminfo", `MemTotal:\s*(\d+)`), 64)
	return fmt.Sprintf("%d cores of %s, %g GB, %s, files on %s, load %s at the start.\nPawl %s, %s, %s, %s, Node.js %s.",
		runtime.NumCPU(), field("/proc/cpuinfo", `model name\s*: (.*)`), math.Round(memory/(1<<20)), says("uname", "-srm"),
		says("findmnt", "--first-only", "-no", "FSTYPE", "--target", os.TempDir()), field("/proc/loadavg", `(\S+)`),
		says("git", "describe", "--always", "--dirty"), runtime.Version(), says("git", "--version"), says("bwrap", "--version"), says("node", "--version"))
}
