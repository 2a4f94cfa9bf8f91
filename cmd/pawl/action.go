package main

import "github.com/spf13/cobra"

func (c *cli) actionCommands() []*cobra.Command { return nil }
