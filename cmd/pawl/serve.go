package main

import "github.com/spf13/cobra"

func (c *cli) appCommands() []*cobra.Command { return nil }
