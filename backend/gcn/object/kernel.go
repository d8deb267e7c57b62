package object

// This file reads the blocks of assembly that describe kernels.

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"wavestep/backend/internal/scan"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

// kernelBlock is an .amdhsa_kernel block whose expressions are yet to be evaluated.
type kernelBlock struct {
	name  string
	at    int
	exprs [numFields]span
	// bytes is where the descriptor lies in its section.
	bytes []byte
}

// kernelName reads the name after .amdhsa_kernel, which llc leaves without quotes even if it needs them.
func (a *assembler) kernelName(header *scan.Scanner) string {
	whole := strings.TrimSuffix(a.text[a.rest(header).start:a.line.end], "\r")
	if a.symbols[whole] != nil {
		return whole
	}
	return header.Name()
}

func (a *assembler) readKernelBlock(header *scan.Scanner) error {
	cpu := a.program.Target.CPU
	block := kernelBlock{at: a.rest(header).start, name: a.kernelName(header), bytes: make([]byte, len(Descriptor{}))}
	if a.current != nil {
		a.label(header, 0, block.name+".kd")
		a.fill(header, 1, block.bytes)
	}
	for header.Err() == nil && a.nextLine() {
		s := a.scan(a.line)
		if s.AtEnd() {
			continue
		}
		start, directive := s.Offset(), s.Name()
		name, isSetting := strings.CutPrefix(directive, ".amdhsa_")
		i := slices.IndexFunc(fields[:], func(row fieldRow) bool { return row.directive == name })
		switch {
		case directive == ".end_amdhsa_kernel":
			a.kernelBlocks = append(a.kernelBlocks, block)
			return nil
		case isSetting && i >= 0 && Field(i).ExistsOn(cpu):
			block.exprs[i] = a.rest(s)
		default:
			s.Failf(start, "%s is not a field of a %s kernel descriptor", directive, cpu.Label())
		}
		if err := a.check(s, a.line); err != nil {
			return err
		}
	}
	header.Failf(0, "no .end_amdhsa_kernel follows")
	return nil
}

func (a *assembler) linkKernel(block *kernelBlock) error {
	p, entry := a.program, a.symbols[block.name]
	if entry == nil || entry.section != a.code {
		return a.errorAt(block.at, "%s is not a label in the code", block.name)
	}
	entry.kind = Function
	k := &Kernel{Name: block.name, Entry: entry.address(), Settings: Settings{}}
	for f, expr := range block.exprs {
		if expr == (span{}) {
			continue
		}
		value, err := a.evaluate(Field(f), expr)
		if err != nil {
			return err
		}
		k.Settings[Field(f)] = value
	}
	for _, required := range [...]Field{NextFreeVGPR, NextFreeSGPR, AccumOffset} {
		if block.exprs[required] == (span{}) && required.ExistsOn(p.Target.CPU) {
			return a.errorAt(block.at, "the descriptor lacks %v", required)
		}
	}
	if offset, stated := k.Settings[AccumOffset]; stated && (offset == 0 || offset%4 != 0) {
		return a.errorAt(block.exprs[AccumOffset].start, "%v must be a positive multiple of 4", AccumOffset)
	}
	k.Settings.complete(p.Target)
	if needed := k.Settings.UserSGPRs(); needed > min(k.Settings[UserSGPRCount], UserSGPRCount.highest(p.Target.CPU)) {
		return a.errorAt(block.at, "the descriptor enables %d user SGPRs, more than %v or the hardware allows", needed, UserSGPRCount)
	}
	if i, ok := p.Find(k.Entry); ok && p.Code[i].Set.WaveSize != k.WaveSize() {
		return a.errorAt(block.at, "the code of %s was read for waves of %d lanes; put its descriptor before any that differs", k.Name, p.Code[i].Set.WaveSize)
	}
	var offset int64
	if place := a.symbols[block.name+".kd"]; place != nil && place.section != nil {
		offset = int64(k.Entry - place.address())
	}
	k.Descriptor = k.Settings.Encode(p.Target.CPU, offset)
	copy(block.bytes, k.Descriptor[:])
	if p.ABI.Hidden() != target.HiddenV5 && a.notesDynamicStack(k.Name) {
		k.Settings[DynamicStack] = 1
	}
	p.Kernels = append(p.Kernels, k)
	return nil
}

// notesDynamicStack finds in llc's symbols what only code object version 5 and later have a field for.
func (a *assembler) notesDynamicStack(kernel string) bool {
	return slices.ContainsFunc([]string{".has_dyn_sized_stack", ".has_recursion"}, func(suffix string) bool {
		value, err := a.resolve(kernel + suffix)
		return err == nil && value != 0
	})
}

func (a *assembler) evaluate(f Field, expr span) (uint32, error) {
	s, highest := a.scan(expr), f.highest(a.program.Target.CPU)
	value := s.Expr()
	s.ExpectEnd()
	if value < 0 || value > int64(highest) {
		s.Failf(0, "%v is %d, and must be from 0 to %d", f, value, highest)
	}
	return uint32(value), a.check(s, expr)
}

// waveSizeDirective is where the text states a kernel's wave size.
type waveSizeDirective struct{ at, lanes int }

func findWaveSizes(text string) (found []waveSizeDirective) {
	at := 0
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), Wave32.String()); ok {
			found = append(found, waveSizeDirective{at, 32 << bit(scan.New(value).Expr() == 0)})
		}
		at += len(line)
	}
	return found
}

// followWaveSize reads code for the next descriptor, as compilers write that after it, or else for the last.
func (a *assembler) followWaveSize() {
	for len(a.waveSizes) > 1 && a.waveSizes[0].at < a.line.start {
		a.waveSizes = a.waveSizes[1:]
	}
	if len(a.waveSizes) > 0 && a.waveSizes[0].lanes != a.set.WaveSize {
		a.set = cmp.Or(a.set.WithWaveSize(a.waveSizes[0].lanes), a.set)
	}
}

// metadataBlock is an .amdgpu_metadata block.
type metadataBlock struct {
	Metadata
	at int
}

var yamlError = lazy.MustCompile(`line (\d+): (.*)`)

func (a *assembler) readMetadata() error {
	block := metadataBlock{at: a.line.start}
	var document strings.Builder
	var lineStarts []int
	for a.nextLine() {
		line := a.text[a.line.start:a.line.end]
		if !strings.HasPrefix(strings.TrimSpace(line), ".end_amdgpu_metadata") {
			lineStarts = append(lineStarts, a.line.start)
			indented := strings.TrimLeft(line, "\t") // YAML allows no tabs there
			document.WriteString(strings.Repeat("        ", len(line)-len(indented)) + withoutComment(indented) + "\n")
			continue
		}
		if err := yaml.Unmarshal([]byte(document.String()), &block.Metadata); err != nil {
			if parts := yamlError.FindStringSubmatch(err.Error()); parts != nil {
				number, _ := strconv.Atoi(parts[1])
				block.at, err = lineStarts[min(max(number, 1), len(lineStarts))-1], errors.New(parts[2])
			}
			return a.errorAt(block.at, "in the metadata: %v", err)
		}
		a.metadataBlocks = append(a.metadataBlocks, block)
		return nil
	}
	return a.errorAt(block.at, "no .end_amdgpu_metadata follows")
}

// withoutComment removes an assembler's comment from a line of YAML that has no quotes before it.
func withoutComment(line string) string {
	for _, mark := range [...]string{";", "//"} {
		if before, _, _ := strings.Cut(line, mark); !strings.ContainsAny(before, `'"`) {
			line = before
		}
	}
	return strings.TrimRight(line, " \t\r")
}
