package spec

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const usual = "## A feature\n\n- It reads [a link](https://example.com) and `code`.\n  - It nests. <!-- a note -->\n\n> A quote.\n\n| a | [b](c) |\n|---|---|\n\n```\n>>>>>>>> [[[[\n```\n\n"

func filled(unit string, size int) []byte {
	return []byte(strings.Repeat(unit, size/len(unit)-1) + "x")
}

// tangles are texts on which the parser, left to itself, takes from seconds to hours at the largest size.
var tangles = []string{">", ">\t", "- ", "1. ", "[a](", "[a](<b", "[a]: b\n", "[\n]", strings.Repeat("- ", 900) + "a" + strings.Repeat("\n", 100_000)}

func TestTangledMarkdownIsRefused(t *testing.T) {
	for _, unit := range tangles {
		if _, err := Readable(string(filled(unit, MaxBytes/4))); !errors.Is(err, errTangled) {
			t.Errorf("%.20q gives %v", unit, err)
		}
	}
}

func TestLargestSpecIsRead(t *testing.T) {
	for _, unit := range []string{usual, "| a | [b](c) | `d` |\n", "One long line. "} {
		if got, err := FromIssue("Title", string(filled(unit, MaxBytes))); err != nil || len(got.Text) < MaxBytes*8/10 || strings.Contains(got.Text, "a note") {
			t.Errorf("%.20q gives %d bytes and %v", unit, len(got.Text), err)
		}
	}
}

func TestIssueFormIsKeptAsItReads(t *testing.T) {
	const form = "### What happened?\n\nIt printed `<nil>`.\n\n### Version\n\n_No response_\n\n### Log\n\n```shell\n<!-- raw -->\n```\n\n### Terms\n\n- [x] I searched\n- [ ] I can help"
	for _, body := range []string{form, strings.ReplaceAll(form, "\n", "\r\n") + "\r\n", "<!-- Please fill in\r\n\r\neach part. -->\r\n" + form} {
		if got, err := FromIssue(" [Bug]:  Nil\u200b ", body); err != nil || got.Text != "# [Bug]: Nil\n\n"+form+"\n" {
			t.Errorf("%q is read as %q (%v)", body, got.Text, err)
		}
	}
}

func BenchmarkSpec(b *testing.B) {
	run := func(name string, data []byte) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = Readable(string(data))
			}
		})
	}
	for _, size := range []int{10 << 10, 100 << 10, MaxBytes} {
		run(fmt.Sprint(size>>10, "KB"), filled(usual, size))
	}
	for i, unit := range tangles {
		run(fmt.Sprint("tangle", i), filled(unit, MaxBytes))
	}
}
