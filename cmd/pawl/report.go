package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/run"
)

func (c *cli) reportCommand() *cobra.Command {
	var output, repo string
	cmd := &cobra.Command{
		Use:   "report [GOAL...]",
		Short: "Write one HTML page of the claims, evidence and spend of every goal, or of those named",
		RunE: func(cmd *cobra.Command, ids []string) error {
			view, err := run.Ledger(cmd.Context(), c.options(), c.dir, repo)
			if err != nil {
				return err
			}
			for _, id := range ids {
				if view.Goal(id) == nil {
					return run.Invalid("there is no goal %q; pawl status lists the goals", id)
				}
			}
			goals := slices.DeleteFunc(slices.Clone(view.Goals()), func(g *goal.Goal) bool { return len(ids) > 0 && !slices.Contains(ids, g.ID) })
			page, err := report.HTML(cmd.Context(), view, goals, time.Now())
			if err != nil {
				return err
			}
			if output == "-" {
				_, err = c.stdout.Write(page)
				return err
			}
			if err := os.WriteFile(output, page, 0o644); err != nil {
				return run.Invalid("cannot write the report: %w; name another file with --output", err)
			}
			_, err = fmt.Fprintf(c.stdout, "Wrote the report of %s to %s.\n", goal.Count(len(goals), "goal"), output)
			return err
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "pawl-report.html", "write to `FILE`, or with -, to standard output")
	cmd.Flags().StringVar(&repo, "repo", "", "read the ledger of `OWNER/NAME` on GitHub, with GITHUB_TOKEN")
	return cmd
}
