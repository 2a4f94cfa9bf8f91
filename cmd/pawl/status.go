package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/render"
	"github.com/pawl/pawl/internal/run"
)

func (c *cli) statusCommand() *cobra.Command {
	var (
		asJSON bool
		repo   string
	)
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each goal, its claims, its next step and why",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			view, err := run.Ledger(cmd.Context(), c.options(), c.dir, repo)
			if err != nil {
				return err
			}
			return c.printStatus(view.Goals(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&repo, "repo", "", "read the ledger of `OWNER/NAME` on GitHub, with GITHUB_TOKEN")
	return cmd
}

func (c *cli) printStatus(goals []*goal.Goal, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(c.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(render.StatusOf(goals, time.Now()))
	}
	tables := make([]string, len(goals))
	for i, g := range goals {
		tables[i] = render.Table(g, time.Now())
	}
	if len(goals) == 0 {
		tables = []string{"There are no goals yet. Start one with pawl run.\n"}
	}
	_, err := fmt.Fprint(c.stdout, strings.Join(tables, "\n"))
	return err
}
