package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wavestep/ir/launch"
	"wavestep/ir/lazy"
	"wavestep/session/execution"
)

// headerRoom is how much larger than its array a NumPy file may be.
const headerRoom = 64 << 10

// loadArray reads a file that the launch file names, and that stands beside it.
func (f *launchFlags) loadArray(name string) ([]byte, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(f.file), name)
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	switch limit := min(f.limits.OrDefault().Memory, launch.MaxAllocation); {
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", name)
	case uint64(info.Size()) > limit+headerRoom:
		return nil, withRemedy(fmt.Errorf("%w: %s is larger than %d bytes", launch.ErrMemoryLimit, name, limit))
	}
	f.arrays = append(f.arrays, name)
	return os.ReadFile(name)
}

// files returns all that the launches were read from.
func (f *launchFlags) files() []string {
	if f.file == "" {
		return nil
	}
	return append([]string{f.file}, f.arrays...)
}

// saveFlags write the buffers that launches leave to NumPy files.
type saveFlags struct {
	dir       string
	overwrite bool
}

func addSaveFlags(cmd *cobra.Command) *saveFlags {
	s := &saveFlags{}
	cmd.Flags().StringVar(&s.dir, "save", "", "write each buffer's final content to a .npy file in this `folder`")
	cmd.Flags().BoolVar(&s.overwrite, "overwrite", false, "let --save replace files, though never an input")
	return s
}

// fileName matches the names that can be those of files, and cannot be taken for a number.
var fileName = lazy.MustCompile(`^[A-Za-z_][\w.-]{0,99}$`)

// paths returns the file of each buffer of the n-th launch of several, by argument.
func (s *saveFlags) paths(l launch.Launch, n, of int) []string {
	paths, uses := make([]string, len(l.Args)), map[string]int{}
	for _, arg := range l.Args {
		uses[strings.ToLower(arg.Name)]++
	}
	for i, arg := range l.Args {
		name := fmt.Sprint(i)
		if fileName.MatchString(arg.Name) && uses[strings.ToLower(arg.Name)] == 1 {
			name = arg.Name
		}
		if of > 1 {
			name = fmt.Sprint(n+1, "-", name)
		}
		if arg.Kind == launch.Buffer {
			paths[i] = filepath.Join(s.dir, name+".npy")
		}
	}
	return paths
}

// saving returns a runner for some launches, in their order, that saves their buffers. It refuses at once to lose a file.
func (s *saveFlags) saving(cmd *cobra.Command, run execution.Runner, launches []launch.Launch, read []string) (execution.Runner, error) {
	if s.dir == "" {
		return run, nil
	}
	inputs := inputsOf(cmd, read)
	for n, l := range launches {
		for _, path := range slices.DeleteFunc(s.paths(l, n, len(launches)), func(path string) bool { return path == "" }) {
			if err := inputs.CheckOutput(path); err != nil {
				return nil, fmt.Errorf("%w; give --save another folder", err)
			}
			if _, err := os.Lstat(path); err == nil && !s.overwrite {
				return nil, fmt.Errorf("%s exists; --overwrite replaces it", path)
			}
		}
	}
	n := -1
	return func(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
		n++
		result, err := run(l, limits)
		for i, path := range s.paths(l, n, len(launches)) {
			if err == nil && path != "" {
				err = saveArray(cmd, path, launch.Array{Type: l.Args[i].Type, Shape: l.Args[i].Shape, Data: result.Buffers[i]})
			}
		}
		return result, err
	}, os.MkdirAll(s.dir, 0o777)
}

func saveArray(cmd *cobra.Command, path string, a launch.Array) error {
	return replaceFile(cmd.Context(), path, func(w io.Writer) error {
		_, err := w.Write(a.Encode())
		return err
	})
}
