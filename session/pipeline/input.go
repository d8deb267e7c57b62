package pipeline

import (
	"fmt"
	"io"
	"os"
	"strings"

	"wavestep/ir/source"
	"wavestep/ir/suggest"
	"wavestep/samples"
)

// SamplePrefix starts the name of an input that is built in.
const SamplePrefix = "sample:"

// Input is a text with the name that messages use for it.
type Input struct{ Name, Text string }

// ReadInput reads what a FILE argument names: a path, "-" for stdin, or sample:NAME.
func ReadInput(arg string, stdin io.Reader) (Input, error) {
	if name, ok := strings.CutPrefix(arg, SamplePrefix); ok {
		return readSample(name)
	}
	in, r := Input{Name: "<stdin>"}, stdin
	if arg != "-" {
		file, err := os.Open(arg)
		if err != nil {
			return Input{}, err
		}
		defer file.Close() //nolint:errcheck // only read
		in.Name, r = arg, file
	}
	var err error
	if in.Text, err = source.Read(r); err != nil {
		return Input{}, fmt.Errorf("cannot read %s: %w", in.Name, err)
	}
	return in, nil
}

func readSample(name string) (Input, error) {
	if sample, ok := samples.Lookup(strings.TrimSuffix(name, ".ll")); ok {
		return Input{SamplePrefix + sample.Name, sample.Text}, nil
	}
	var names []string
	for _, sample := range samples.All() {
		names = append(names, sample.Name)
	}
	return Input{}, suggest.Unknown("sample", name, names, "`wavestep samples` lists them")
}
