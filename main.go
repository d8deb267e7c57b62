// Wavestep is a time-travel debugger for AMDGPU compilation.
package main

import (
	"os"

	"wavestep/tui/cli"
)

func main() { os.Exit(cli.Main()) }
