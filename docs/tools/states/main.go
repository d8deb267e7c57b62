// States counts after how many of llc's machine passes the machine IR computes what the IR does.
// It prints each state that does not, and the total of docs/machine-ir.md.
//
//	go run ./docs/tools/states [-every N] FILE.ll... [-- LLC-ARGUMENT...]
//
// A FILE.launch.json beside a file gives its inputs.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"wavestep/ir/launch"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
)

type counter struct {
	every, seen              int
	right, wrong, uncompared int
}

func main() {
	log.SetFlags(0)
	var c counter
	flag.IntVar(&c.every, "every", 1, "take only every `n`th state")
	flag.Parse()
	files, options := flag.Args(), llvm.Options{Config: pipeline.DefaultConfig()}
	if i := slices.Index(files, "--"); i >= 0 {
		files, options.Args = files[:i], files[i+1:]
	}
	for _, file := range files {
		if err := c.count(context.Background(), file, options); err != nil {
			log.Printf("%s: %v", file, err)
		}
	}
	fmt.Printf("%d states are right, %d are wrong, and %d could not be compared\n", c.right, c.wrong, c.uncompared)
}

func (c *counter) count(ctx context.Context, file string, options llvm.Options) error {
	in, err := pipeline.ReadInput(file, os.Stdin)
	if err != nil {
		return err
	}
	var inputs check.Options
	launches := strings.TrimSuffix(file, ".ll") + ".launch.json"
	if text, err := os.ReadFile(launches); err == nil {
		if inputs.Launches, err = launch.Parse(launches, string(text)); err != nil {
			return err
		}
	}
	run, err := llvm.Compile(ctx, in, options)
	if err != nil {
		return err
	}
	defer run.Close() //nolint:errcheck // a temporary log
	work, err := run.Work()
	if err != nil {
		return err
	}
	for _, stage := range work.Foreign.MachineStages {
		if c.seen++; c.seen%max(c.every, 1) != 0 {
			continue
		}
		verdict, err := check.Work(ctx, compiler.Work{Pipeline: work.Pipeline, Foreign: stage.Alone()}, inputs)
		switch {
		case err != nil:
			return err
		case verdict.Event != nil:
			c.wrong++
		case len(verdict.Simulated) == 0 || len(verdict.Partial) > 0:
			c.uncompared++
		default:
			c.right++
			continue
		}
		fmt.Printf("%s after %s, run %d: %v", file, stage.Pass, stage.Run, verdict)
	}
	return nil
}
