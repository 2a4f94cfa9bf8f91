package main

import (
	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/run"
)

func (c *cli) runCommand() *cobra.Command {
	var (
		spec, repo string
		issue      int
	)
	cmd := &cobra.Command{
		Use:   "run (--spec FILE | --repo OWNER/NAME [--issue N])",
		Short: "Work on goals until they are done or need you. The same command resumes them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			byNumber := cmd.Flags().Changed("issue")
			switch {
			case (spec == "") == (repo == ""):
				return run.Invalid("say what to work on: either --spec FILE, or --repo OWNER/NAME")
			case byNumber && (repo == "" || issue < 1):
				return run.Invalid("--issue takes the number of an issue, and goes with --repo")
			case spec != "":
				return run.Local(cmd.Context(), c.options(), c.dir, spec)
			}
			return run.GitHub(cmd.Context(), c.options(), repo, issue)
		},
	}
	cmd.Flags().StringVar(&spec, "spec", "", "work on the goal in `FILE`, from the checked-out commit")
	cmd.Flags().StringVar(&repo, "repo", "", "work on the issues labelled pawl in `OWNER/NAME`, with GITHUB_TOKEN")
	cmd.Flags().IntVar(&issue, "issue", 0, "work on issue `N` only")
	return cmd
}
