package logfile

// LLVM prints a remark while a pass runs, and so before that pass's dump. This file keeps it until then.

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
	"wavestep/session/internal/dump"
)

// Remark is one of LLVM's optimisation remarks.
type Remark struct {
	At   dump.Location // its Line is 0 without debug information
	Text string

	about *Function // if its words or its place tell
}

var (
	// remarkLine matches llc's and opt's form, and then clang's.
	remarkLine = lazy.MustCompile(`^(?:remark: (.*?):(\d+):(\d+):|(\S.*?):(\d+):(\d+): remark:)(?: (.*?))?(?: \[-Rpass[^\]]*\])?$`)
	// remarkTail matches the further lines of a frame's layout and of a block's mix of instructions.
	remarkTail = lazy.MustCompile(`^(?:Function: |Offset: |\w+: \d+$)`)
	// fromPrinter matches what is remarked on the final code, after which no dump need come.
	fromPrinter = lazy.MustCompile(`^(?:Function Name: (.*)|BasicBlock: .*|\d+ instructions in function)$`)
	quoted      = lazy.MustCompile(`'([^']+)'`)
)

// printer stands for the pass that writes the assembly.
var printer = &Pass{Name: "asm-printer", Title: "Assembly Printer"}

// isRemark notes a line of a remark.
func (s *scanner) isRemark(line []byte) bool {
	latest := s.remark
	s.remark = nil
	if latest != nil && remarkTail.Match(line) {
		s.extend(latest, string(line))
		return true
	}
	if latest != nil && starts(line, "  ") && s.open == nil { // clang quotes the source
		s.remark = latest
	}
	if len(line) == 0 || line[0] == ' ' || s.open != nil && s.open.Form != Loop || !contains(line, "remark: ") {
		return false
	}
	m := remarkLine.FindStringSubmatch(string(line))
	if m == nil {
		return false
	}
	s.endSection()
	if latest != nil && strings.HasPrefix(m[7], " ") { // a kernel's resources come as one remark a line
		s.extend(latest, m[7])
		return true
	}
	number := func(digits string) int32 {
		n, _ := strconv.ParseInt(digits, 10, 32)
		return int32(n)
	}
	s.remark = &Remark{At: dump.Location{File: m[1] + m[4], Line: number(m[2] + m[5]), Column: number(m[3] + m[6])}, Text: m[7]}
	s.place(s.remark)
	return true
}

func (s *scanner) extend(r *Remark, line string) {
	r.Text = strings.TrimPrefix(r.Text+"; "+strings.TrimSpace(line), "; ")
	s.remark = r
}

// place gives a remark to its stage if that is known, and otherwise has it wait for the next.
func (s *scanner) place(r *Remark) {
	if m := fromPrinter.FindStringSubmatch(r.Text); m != nil {
		f := s.current
		if m[1] != "" {
			f = s.functions[source.Printable(m[1])]
		}
		if f == nil || len(f.Stages) == 0 {
			return
		}
		if last := f.last(); last.Pass != printer {
			f.Stages = append(f.Stages, Stage{Pass: printer, Dump: last.Dump, Context: last.Context})
		}
		f.last().Remarks = append(f.last().Remarks, r)
		return
	}
	for _, m := range quoted.FindAllStringSubmatch(r.Text, -1) { // of "'g' inlined into 'f'", the last
		if f := s.functions[source.Printable(m[1])]; f != nil {
			r.about = f
		}
	}
	if r.about == nil && s.current != nil && s.current.pending != nil {
		r.about = s.current
	}
	if r.about != nil {
		r.about.remarks = append(r.about.remarks, r)
	} else {
		s.remarks = append(s.remarks, r)
	}
}

// takeRemarks returns those that have waited for a function's next stage.
func (s *scanner) takeRemarks(f *Function) []*Remark {
	remarks := slices.Concat(f.remarks, s.remarks)
	f.remarks, s.remarks = nil, nil
	return remarks
}
