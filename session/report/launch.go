package report

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// WriteLaunchJSON prints what a launch left in its buffers, or else its failure, as one line.
func WriteLaunchJSON(w io.Writer, l launch.Launch, result *launch.Result, failure error) error {
	if failure != nil {
		return view.JSONLines(w).Encode(struct {
			Kernel   string         `json:"kernel"`
			Error    string         `json:"error"`
			Output   string         `json:"output,omitempty"`
			Findings []view.Finding `json:"findings"`
		}{l.Kernel, failure.Error(), outputBefore(failure), view.Findings(result)})
	}
	buffers := map[int]string{}
	for i, arg := range l.Args {
		if arg.Kind == launch.Buffer {
			buffers[i] = hex.EncodeToString(result.Buffers[i])
		}
	}
	var cycles uint64
	if result.Timing != nil {
		cycles = result.Timing.Cycles
	}
	return view.JSONLines(w).Encode(struct {
		Kernel      string         `json:"kernel"`
		Buffers     map[int]string `json:"buffers"`
		Output      string         `json:"output,omitempty"`
		Executed    uint64         `json:"executed,omitempty"`
		Cycles      uint64         `json:"cycles,omitempty"`
		Approximate []string       `json:"approximate,omitempty"`
		Expected    []Expected     `json:"expected,omitempty"`
		Findings    []view.Finding `json:"findings"`
		Unsearched  string         `json:"unsearched,omitempty"`
	}{l.Kernel, buffers, result.Output, result.Executed, cycles, result.Approximate, Expectations(l, result), view.Findings(result), result.Unsearched})
}

func outputBefore(failure error) string {
	if stop, ok := errors.AsType[*interp.Error](failure); ok {
		return stop.Output
	}
	return ""
}

// WriteOutputBefore prints what a launch had printed when it failed, if anything.
func WriteOutputBefore(w io.Writer, l launch.Launch, failure error) error {
	if outputBefore(failure) == "" {
		return nil
	}
	_, err := io.WriteString(w, launchHeading(l, outputBefore(failure)))
	return err
}

// launchHeading names a launch, and quotes what it printed.
func launchHeading(l launch.Launch, output string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s, grid %v\n", source.Printable(symbol.Full(l.Kernel)), l.Grid)
	for line := range strings.Lines(output) {
		fmt.Fprintf(&b, "  | %s\n", source.Printable(strings.TrimSuffix(line, "\n")))
	}
	return b.String()
}

const (
	elementsPerRow = 8
	briefRows      = 16
)

// WriteBuffers prints a launch's buffers for people: each in the type that the launch
// file gives it, or else as dwords in hexadecimal. A run of equal rows is one "*".
// If brief, it gives only the first rows of each, so that they do not push the rest off a screen.
func WriteBuffers(w io.Writer, l launch.Launch, result *launch.Result, brief bool) error {
	var b strings.Builder
	b.WriteString(launchHeading(l, result.Output))
	for i, arg := range l.Args {
		data := result.Buffers[i]
		switch {
		case arg.Kind != launch.Buffer:
		case arg.Expect != nil:
			writeExpected(&b, i, arg, data)
		case len(arg.Data) > 0 && string(arg.Data) == string(data):
			fmt.Fprintf(&b, "  %s: %d bytes, unchanged\n", bufferLabel(i, arg), len(data))
		default:
			fmt.Fprintf(&b, "  %s: %d bytes as %s\n", bufferLabel(i, arg), len(data), cmp.Or(arg.Type, "dwords"))
			writeRows(&b, data, arg.Type, brief)
		}
	}
	if result.Approximate != nil {
		fmt.Fprintf(&b, "  approximate, so a GPU may differ in the last bits: %s\n", strings.Join(result.Approximate, ", "))
	}
	if result.Unsearched != "" {
		fmt.Fprintf(&b, "  not searched: %s\n", result.Unsearched)
	}
	writeTiming(&b, result)
	_, err := io.WriteString(w, b.String())
	return err
}

// writeTiming prints what a launch of machine code executed, and the estimate of its time with where the waves spent it.
func writeTiming(b *strings.Builder, result *launch.Result) {
	if result.Executed > 0 {
		fmt.Fprintf(b, "  executed: %s\n", view.Count(int(result.Executed), "instruction"))
	}
	if result.Timing == nil {
		return
	}
	total := result.Timing.Total()
	percent := func(cycles uint64) uint64 { return (200*cycles/(total.Issue+total.Stalled()) + 1) / 2 }
	shares := []string{fmt.Sprintf("issuing %d%%", percent(total.Issue))}
	for cause, cycles := range total.Stalls {
		if percent(cycles) > 0 {
			shares = append(shares, fmt.Sprintf("%v %d%%", launch.StallCause(cause), percent(cycles)))
		}
	}
	basis := "an estimate for one compute unit"
	if result.Timing.Sampled < result.Executed {
		basis += ", from a sample of the work-groups"
	}
	fmt.Fprintf(b, "  cycles: %d, %s (%s)\n", result.Timing.Cycles, basis, strings.Join(shares, ", "))
}

// writeRows prints elements of a type such as "f32", after the index of the first in each row.
func writeRows(b *strings.Builder, data []byte, typ launch.Element, brief bool) {
	size, skipping, rows := typ.Size(), false, 0
	for at, rowSize := 0, size*elementsPerRow; at < len(data); at += rowSize {
		row := data[at:min(at+rowSize, len(data))]
		if at > 0 && at+rowSize < len(data) && string(row) == string(data[at-rowSize:at]) {
			if !skipping {
				b.WriteString("         *\n")
			}
			skipping = true
			continue
		}
		if rows++; brief && rows > briefRows && at+rowSize < len(data) {
			fmt.Fprintf(b, "    and %d more elements, which a pipe, --json or --save gets\n", (len(data)-at)/size)
			return
		}
		skipping = false
		fmt.Fprintf(b, "    %6d:", at/size)
		for element := range slices.Chunk(row, size) {
			fmt.Fprintf(b, " %*s", min(3*size, 14)+1, typ.Spell(element))
		}
		b.WriteByte('\n')
	}
}
