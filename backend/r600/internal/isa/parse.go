package isa

import (
	byteorder "encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/internal/scan"
	"wavestep/ir/launch"
	"wavestep/ir/source"
)

// maxDataBytes bounds the constant variables of a file.
const maxDataBytes = 1 << 26

// parser reads the directives of a file, and hands the rest to the open kernel.
type parser struct {
	scanner
	result   File
	inConfig bool
	config   []int // pairs of a hardware register and its value, for the next kernel
	// types holds what .type said of each symbol.
	types     map[string]string
	kernel    *kernelParser
	data      *Data
	dataBytes int
}

// Parse reads assembly in llc's syntax, and tests every rule that does not depend
// on the data. Its errors are of type *source.Error.
func Parse(name, text string) (file *File, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			located, ok := cause.(*source.Error)
			if !ok {
				panic(cause)
			}
			err = located
		}
	}()
	p := &parser{scanner: scanner{file: name, text: text}, types: map[string]string{}}
	start := 0
	for line := range strings.Lines(text) {
		code := strings.TrimRight(line, " \t\r\n")
		isParams := strings.HasPrefix(code, paramsComment) && p.kernel != nil
		if !isParams {
			code = withoutComment(code)
		}
		p.Scanner, p.line, p.start = scan.New(code), p.line+1, start
		start += len(line)
		if isParams {
			p.params()
		} else if p.Rest() != "" {
			p.statement()
		}
	}
	p.closeSymbol()
	return &p.result, nil
}

func (p *parser) params() {
	p.Seek(len(paramsComment))
	p.kernel.Params = []launch.Param{}
	for p.Rest() != "" {
		offset := p.number(0, math.MaxUint16)
		p.expect(":")
		p.kernel.Params = append(p.kernel.Params, launch.Param{Offset: uint64(offset), Size: uint64(p.number(0, math.MaxUint16))})
	}
}

func (p *parser) statement() {
	start := p.Offset()
	switch name := p.name(); {
	case name == "" && (p.kernel == nil || p.kernel.clause == nil):
		p.fail("unexpected %.1q", p.Rest())
	case p.Accept(":"):
		p.label(name)
		p.expectEnd()
	case strings.HasPrefix(name, "."):
		p.directive(name)
	case p.kernel == nil:
		p.failAt(p.start+start, "an instruction outside a function")
	default:
		p.Seek(start)
		p.kernel.statement()
		p.expectEnd()
	}
}

func (p *parser) label(name string) {
	switch p.types[name] {
	case "function":
		p.closeSymbol()
		p.kernel = newKernelParser(&p.scanner, name, p.config)
		p.result.Kernels, p.config = append(p.result.Kernels, p.kernel.Kernel), nil
	case "object":
		p.closeSymbol()
		p.data = &Data{Name: name}
		p.result.Data = append(p.result.Data, p.data)
	}
}

func (p *parser) closeSymbol() {
	if p.kernel != nil {
		p.kernel.finish()
	}
	p.kernel, p.data = nil, nil
}

var (
	dataSizes = map[string]int{".byte": 1, ".short": 2, ".long": 4, ".quad": 8}
	// idleDirectives change nothing that a run can see.
	idleDirectives = []string{".globl", ".weak", ".hidden", ".protected", ".local", ".p2align", ".size", ".ident", ".file", ".loc",
		".addrsig", ".addrsig_sym", ".cfi_sections", ".cfi_startproc", ".cfi_endproc"}
)

func (p *parser) directive(name string) {
	switch size := dataSizes[name]; {
	case name == ".section" || name == ".text":
		p.closeSymbol()
		p.inConfig = p.name() == configSection
	case name == ".type":
		symbol := p.name()
		p.expect(",", "@")
		p.types[symbol] = p.name()
	case slices.Contains(idleDirectives, name):
	case p.inConfig && size == 4:
		p.config = append(p.config, p.number(0, math.MaxUint32))
	case p.kernel == nil && p.data == nil: // debug information and notes
	case p.data != nil && size > 0:
		for more := true; more; more = p.Accept(",") {
			value := p.number(-1<<(8*size-1), int64(min(uint64(1)<<(8*size)-1, math.MaxInt64)))
			p.addData(byteorder.LittleEndian.AppendUint64(nil, uint64(value))[:size])
		}
	case p.data != nil && name == ".zero":
		size, fill := p.number(0, maxDataBytes), 0
		if p.Accept(",") {
			fill = p.number(0, math.MaxUint8)
		}
		p.addData(slices.Repeat([]byte{byte(fill)}, size))
	case p.data != nil && (name == ".ascii" || name == ".asciz"):
		text, err := strconv.Unquote(p.name())
		if err != nil {
			p.fail("expected a string")
		}
		p.addData([]byte(text))
		if name == ".asciz" {
			p.addData([]byte{0})
		}
	default:
		p.fail("the directive %s is not supported here", name)
	}
}

func (p *parser) addData(bytes []byte) {
	p.dataBytes += len(bytes)
	if p.dataBytes > maxDataBytes {
		p.fail("the file has more than %d bytes of data", maxDataBytes)
	}
	p.data.Bytes = append(p.data.Bytes, bytes...)
}
