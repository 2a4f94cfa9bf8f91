package main

import "github.com/spf13/cobra"

func (c *cli) protocolCommands() []*cobra.Command {
	return []*cobra.Command{c.exportCommand(), c.evalCommand()}
}
