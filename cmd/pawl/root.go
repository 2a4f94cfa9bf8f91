package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/progress"
	"github.com/pawl/pawl/internal/run"
)

// cli is the world that commands run in, and the flags that they share.
type cli struct {
	env            environ.Vars
	stdout, stderr io.Writer
	parsed         bool // the command line was understood

	dir, config, sandbox string
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "pawl",
		Short:         "Pawl plans, develops and checks a goal, loop after loop, until the work is proved.",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if c.sandbox != "bubblewrap" && c.sandbox != "none" {
				return fmt.Errorf("--sandbox is %q; use bubblewrap or none", c.sandbox)
			}
			c.parsed = true
			return nil
		},
	}
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	flags := root.PersistentFlags()
	flags.StringVarP(&c.dir, "directory", "C", ".", "the local repository is in `DIR`")
	flags.StringVar(&c.config, "config", "", "read settings from `FILE`, not from the repository")
	flags.StringVar(&c.sandbox, "sandbox", "bubblewrap", "none runs agents and probes with all your rights")
	root.AddCommand(
		c.runCommand(), c.statusCommand(), c.verifyCommand(), c.reportCommand(), c.demoCommand(), c.doctorCommand(),
		c.initCommand(), c.actionCommand(), c.serveCommand(), c.exportCommand(), c.evalCommand(), c.versionCommand(),
	)
	root.AddCommand(c.steerCommands()...)
	return root
}

func (c *cli) options() run.Options {
	return run.Options{Env: c.env, Config: c.config, NoSandbox: c.sandbox == "none", Out: c.stdout, Progress: progress.New(c.stderr, c.env["TERM"])}
}
