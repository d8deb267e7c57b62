package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"wavestep/ir/source"
	"wavestep/session"
)

// outputFlag is -o: a file that is written only if all goes well.
type outputFlag struct{ path string }

func addOutputFlag(cmd *cobra.Command) *outputFlag {
	o := &outputFlag{}
	cmd.Flags().StringVarP(&o.path, "output", "o", "-", "write to this `file`")
	return o
}

// inputsOf returns the files that some FILE arguments stand for.
func inputsOf(cmd *cobra.Command, files []string) (inputs source.Inputs) {
	for _, file := range files {
		if file == "-" {
			inputs.AddStdin(cmd.InOrStdin())
		} else {
			inputs.Add(file)
		}
		kernels, _ := session.Cached(file, session.Options{}) // reading it reports a fault
		for _, k := range kernels {
			for _, path := range k.Files() {
				inputs.Add(path)
			}
		}
	}
	return inputs
}

// check refuses an output that is one of the FILE arguments.
func (o *outputFlag) check(cmd *cobra.Command, files []string) error {
	if o.path == "-" {
		return nil
	}
	inputs := inputsOf(cmd, files)
	return inputs.CheckOutput(o.path)
}

// isFile reports whether the output can be written again and again.
func (o *outputFlag) isFile() bool {
	info, err := os.Stat(o.path)
	return o.path != "-" && (err != nil || info.Mode().IsRegular())
}

// write gives a function the place to write to.
func (o *outputFlag) write(cmd *cobra.Command, write func(io.Writer) error) error {
	ctx := cmd.Context()
	produce := func(w io.Writer) error { return cmp.Or(write(activityIn(ctx).counting(w)), ctx.Err()) }
	if o.path == "-" && isTerminal(cmd.OutOrStdout()) {
		// Assembly holds names and inline assembly byte for byte.
		shown := harmless(cmd.OutOrStdout())
		return cmp.Or(produce(shown), shown.Close())
	} else if o.path == "-" {
		return produce(cmd.OutOrStdout())
	}
	info, err := os.Lstat(o.path)
	if err != nil || info.Mode().IsRegular() {
		return replaceFile(ctx, o.path, produce)
	}
	// A device, a pipe or a link must stay what it is.
	var text bytes.Buffer
	if err := produce(&text); err != nil {
		return err
	}
	return os.WriteFile(o.path, text.Bytes(), 0o666)
}

// harmless returns a writer that passes on no control character but tabs and line ends.
func harmless(terminal io.Writer) io.WriteCloser {
	return transform.NewWriter(terminal, runes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}))
}

// replaceFile writes a file beside path and renames it, so that neither a full disk nor Ctrl-C leaves path half written.
func replaceFile(ctx context.Context, path string, produce func(io.Writer) error) (err error) {
	draft := filepath.Join(filepath.Dir(path), ".wavestep-"+rand.Text())
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == draft {
			failed.Path = path // the name that the user knows
		}
	}()
	file, err := activityIn(ctx).createDraft(draft)
	if err != nil {
		return err
	}
	defer os.Remove(draft) //nolint:errcheck // gone once it is renamed
	if old, absent := os.Stat(path); absent == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err := cmp.Or(err, produce(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
