package workspace

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
)

func TestRunScript(t *testing.T) {
	inEach(t, []string{installed, none}, func(t *testing.T, w *world) {
		w.Secrets = secret.Known{"an-operators-own-key"}
		c := sandbox.Command{Place: w.open(w.Empty()).Place}
		for script, wanted := range map[string]Run{
			"echo out; echo err >&2; false; echo on":     {Code: 1, Output: "out\nerr\n"},
			"#!/bin/sh\nfalse; echo on":                  {Output: "on\n"},
			"#!\nfalse; echo on":                         {Code: 1},
			"#!/usr/bin/env -S\nfalse; echo on":          {Code: 1},
			"#! /usr/bin/env bash\necho ${BASH:+bash}":   {Output: "bash\n"},
			"#!/usr/bin/env -S sh -e -u\nfalse; echo on": {Code: 1},
			"#!/bin/cat\nan-operators-own-key":           {Output: "#!/bin/cat\n[redacted]"},
			"cat; printf '\\377'":                        {Output: "\ufffd"},
			"#!/no/such/interpreter\n":                   {Code: 127},
		} {
			run, err := w.RunScript(t.Context(), c, script, time.Minute)
			must(t, err)
			if run.Took = 0; run.Code == 127 {
				run.Output = "" // Each shell has its own words.
			}
			want(t, script, run, wanted)
		}
	})
}

func TestRunScriptIsBounded(t *testing.T) {
	inEach(t, []string{installed, none}, func(t *testing.T, w *world) {
		space := w.open(w.Empty())
		out := w.sh(space, "echo first; yes | head -c 5000000; echo last")
		if len(out) > maxOutput+100 || !strings.HasPrefix(out, "first") || !strings.HasSuffix(out, "last") || !strings.Contains(out, "left out") {
			t.Errorf("%d bytes were kept: %.20q", len(out), out)
		}

		c := sandbox.Command{Place: space.Place}
		run, err := w.RunScript(t.Context(), c, "trap '' TERM; sleep 600 & sleep 600", 100*time.Millisecond)
		if must(t, err); run.OK() || !strings.HasPrefix(run.Ending(), "timed out after") || run.Took > 8*time.Second {
			t.Errorf("a script that hangs ended with %s", run.Ending())
		}

		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if run, err = w.RunScript(ctx, c, "sleep 600", time.Minute); run.TimedOut || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the caller's own deadline gave %s and the error %v", run.Ending(), err)
		}
	})
}

func TestScriptIsTidied(t *testing.T) {
	t.Parallel()
	for text, wanted := range map[string]string{"\t\r\n": "", "\n#!/bin/sh\r\ntrue": "#!/bin/sh\ntrue\n", "\ufeff#!/bin/sh\n": "#!/bin/sh\n"} {
		want(t, text, Script(text), wanted)
	}
}
