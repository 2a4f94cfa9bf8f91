package main

import "github.com/spf13/cobra"

func (c *cli) reportCommands() []*cobra.Command { return nil }
