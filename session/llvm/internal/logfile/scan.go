package logfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
	"wavestep/session/internal/dump"
)

// maxFaultLines is how much of LLVM's complaint is kept.
const maxFaultLines = 12

// timing says when a header's dump was taken.
type timing uint8

const (
	nothing timing = iota // the header announces no dump
	before
	after
	assembly
)

// scanner is a state machine over lines: under a header, and within a dump or between two.
type scanner struct {
	log       *Log
	functions map[string]*Function
	passes    map[Pass]*Pass
	known     map[string]*Pass // by name and by title
	pipeline  []*Pass          // see [PipelineLine]
	gate      *gate
	remarks   []*Remark // that wait for the next stage
	remark    *Remark   // that the next line may continue

	timing   timing
	pass     *Pass
	module   *Span     // the module being read under this header, or nil
	context  *Span     // the latest module
	current  *Function // the latest function, which is the one that a loop belongs to
	open     *Dump
	hasBlock bool // whether that has one, if it is machine IR
	hash     maphash.Hash
	faults   []string
}

func newScanner(log *Log) *scanner {
	return &scanner{log: log, functions: map[string]*Function{}, passes: map[Pass]*Pass{}, known: map[string]*Pass{}}
}

// diffLine matches an instruction that -print-changed=diff or cdiff shows as added or removed.
var diffLine = lazy.MustCompile(`^(?:\x1b\[\d+m)?[+-]  \S`)

func (s *scanner) scan(r io.Reader) error {
	lines := bufio.NewReaderSize(r, HeadSize)
	head, _ := lines.Peek(HeadSize) // a fault shows again below
	if first, _, _ := bytes.Cut(head, []byte("\n")); anyHeader.Match(first) && bytes.Contains(bytes.TrimRight(first, "\r"), []byte("\r")) {
		return errors.New("the lines of this log end in CR alone; save it with LF or CRLF")
	}
	var end error
	for number := 1; end == nil; number++ {
		var line []byte
		line, end = readLine(lines)
		if end != nil && !errors.Is(end, io.EOF) && !errors.Is(end, io.ErrUnexpectedEOF) {
			return fmt.Errorf("line %d: %w", number, end)
		}
		if what := s.damage(line); what != "" {
			return fmt.Errorf("line %d has %s, which LLVM does not write in a dump; save the log straight to a file", number, what)
		}
		if s.open == nil && s.module == nil && s.timing == after && diffLine.Match(line) {
			return errors.New("it has only the differences that -print-changed=diff prints; use plain -print-changed or -print-after-all")
		}
		at := Span{s.log.size, s.log.size + int64(len(line))}
		s.log.size = at.End
		if at.End > maxSize {
			return errTooLarge
		}
		s.line(bytes.TrimRight(line, " \t\r\n"), at)
	}
	switch {
	case s.faults != nil:
		s.log.Fault, s.log.Failed = strings.Join(s.faults, "\n"), true
	case s.open != nil:
		s.log.Fault = "the log is cut off within a dump of @" + s.current.Name
	case errors.Is(end, io.ErrUnexpectedEOF):
		s.log.Fault = "the log is cut off, since its gzip stream has no end"
	}
	return nil
}

// readLine returns a line with its end, so that offsets can be counted. The next read may change it.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	var pieces [][]byte
	for size := len(line); size <= maxLine; size += len(line) {
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(pieces, line), nil), err
		}
		pieces = append(pieces, bytes.Clone(line))
		line, err = r.ReadSlice('\n')
	}
	return nil, fmt.Errorf("it is longer than the limit of %d MiB", maxLine>>20)
}

// damage names what a terminal or a web page has put into a header or a dump, or returns "".
func (s *scanner) damage(line []byte) string {
	switch {
	case s.open == nil && !bytes.Contains(line, []byte("Dump")):
	case bytes.IndexByte(line, '\x1b') >= 0:
		return "a colour code"
	case bytes.Contains(line, []byte("\u00a0")):
		return "a no-break space"
	}
	return ""
}

func starts(line []byte, prefix string) bool {
	return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix
}

func contains(line []byte, text string) bool { return bytes.Contains(line, []byte(text)) }

func (s *scanner) line(line []byte, at Span) {
	switch {
	case s.timing == assembly:
		s.assemblyLine(line, at)
		return
	case s.isRemark(line) || s.isGate(line):
		return
	case string(line) == AssemblyHeader:
		s.endSection()
		s.timing, s.current, s.log.Assembly = assembly, nil, Span{at.End, at.End}
		return
	case starts(line, "*** IR ") || starts(line, "# *** IR ") || starts(line, "; *** IR "):
		s.log.headers++
		if line[0] == ';' {
			s.log.commentedHeaders++
		}
		// The call graph's pass manager starts the dump on the header's own line.
		head, rest, _ := bytes.Cut(line[bytes.IndexByte(line, '*')+len("*** IR "):], []byte(" ***"))
		s.endSection()
		s.header(string(head))
		at.Start += int64(len(line) - len(rest))
		line = rest
	case s.isFault(line):
		s.open, s.timing, s.module = nil, nothing, nil
		return
	}
	if s.open == nil && s.timing != nothing {
		s.begin(line, at)
	}
	if s.module != nil {
		s.module.End = at.End
	}
	if s.open == nil {
		return
	}
	s.open.End = at.End
	s.hasBlock = s.hasBlock || s.open.Form == MIR && contains(line, "bb.")
	_, _ = s.hash.Write(line) // it never fails
	if s.open.Form == IR && string(line) == "}" || s.open.Form == MIR && starts(line, "# End machine code") {
		s.finish()
	}
}

var (
	faultLine = lazy.MustCompile(`^(?:LLVM ERROR: |PLEASE submit |UNREACHABLE executed|\*\*\* Bad machine code|(?:\S+: )*(?:fatal )?error: |\S+: .*Assertion .* failed)`)
	// faultDetail matches the lines of a stack dump that name the pass, and those of the machine verifier.
	faultDetail = lazy.MustCompile(`^(?:\d+\.\s+Running pass |- (?:function|instruction): )`)
)

// isFault notes a line by which LLVM says that it has failed.
func (s *scanner) isFault(line []byte) bool {
	if len(line) == 0 || strings.IndexByte(" \t!@%;#$", line[0]) >= 0 || s.faults == nil && line[0] <= '9' && line[0] >= '0' {
		return false
	}
	if s.faults != nil && starts(line, CulpritLine) {
		s.faults = append(s.faults, string(line))
		return true
	}
	if !faultLine.Match(line) && (s.faults == nil || !faultDetail.Match(line)) {
		return false
	}
	if blocksStart.Match(line) { // a block that is named error
		return false
	}
	text := string(line)
	if starts(line, "PLEASE") {
		text = "LLVM crashed"
	}
	if len(s.faults) < maxFaultLines {
		s.faults = append(s.faults, text)
	}
	return true
}

// endSection closes a loop, which has no last line of its own. Any other dump that is still open is damaged.
func (s *scanner) endSection() {
	if s.open != nil && s.open.Form == Loop {
		s.finish()
	} else if s.open != nil && s.faults == nil {
		s.faults = []string{fmt.Sprintf("the log is damaged: the dump of @%s at byte %d has no end, and is left out", s.current.Name, s.open.Start)}
	}
	s.open, s.module, s.timing = nil, nil, nothing
}

// headerForm matches "Dump After Early CSE (early-cse)" and "Dump After EarlyCSEPass on f", with what may follow.
var headerForm = lazy.MustCompile(`^Dump (After|Before) (?:\d+-)?(?:(\S+|\S+<.*>) on (.+?)|(.+?) \(([\w.-]+)\)(?: on (.+?))?|(.+?))( omitted because no change| filtered out| \(invalidated\))?$`)

func (s *scanner) header(text string) {
	if strings.HasPrefix(text, "Dump At Start") {
		s.timing, s.pass = before, nil
		return
	}
	if m := invalidated.FindStringSubmatch(text); m != nil {
		s.addUnseen(m[1])
		return
	}
	m := headerForm.FindStringSubmatch(text)
	if m == nil {
		return
	}
	title, name, unit, remark := m[2]+m[4]+m[7], m[5], m[3]+m[6], m[8]
	if name == "" {
		name, _, _ = strings.Cut(strings.ReplaceAll(title, " ", "-"), "<")
	}
	s.pass = s.passNamed(name, title)
	s.pass.Class = m[2] != "" && m[5] == ""
	s.passGate(s.pass, unit)
	var functions []*Function
	if remark != "" || unit != wholeModule {
		functions = s.functionsOf(unit)
	}
	if len(functions) == 1 && unit != wholeModule {
		s.current = functions[0]
	}
	switch {
	case remark == "" && m[1] == "Before":
		s.timing = before
	case remark == "":
		s.timing = after
	case remark == " filtered out":
		s.remarks = nil
	case strings.HasPrefix(remark, " omitted") && !noPass.MatchString(name):
		for _, f := range functions {
			s.addIdle(f, s.pass)
		}
	}
}

// noPass matches the printers that dumps bring in, and the commonest analyses, which -print-changed lists as if they were passes.
var noPass = lazy.MustCompile(`^(?:machineinstr-printer|MIR-Printing-Pass|machine(?:post)?domtree|(?:lazy-)?machine-(?:loops|cycles|block-freq|uniformity|opt-remark-emitter)|` +
	`virtregmap|liveregmatrix|livestacks|edge-bundles|spill-code-placement|cseinfo|gisel-known-bits)$`)

func (s *scanner) passNamed(name, title string) *Pass {
	key := Pass{Name: name, Title: title}
	pass := s.passes[key]
	if pass == nil {
		pass = new(key)
		s.passes[key], s.log.Passes = pass, append(s.log.Passes, pass)
	}
	s.known[name], s.known[title] = pass, pass
	return pass
}

// blocksStart matches the first line of a loop, or of a region: a label, or an instruction of an unnamed entry block.
var blocksStart = lazy.MustCompile(`^(?:; Preheader:|; Loop:|(?:[\w.$-]+|"[^"]*"):(?:$| +; )|  [%a-z])`)

// begin opens a dump if the line starts one.
func (s *scanner) begin(line []byte, at Span) {
	const machine = "# Machine code for function "
	form := IR
	switch {
	case starts(line, "; ModuleID = "):
		s.module = &Span{at.Start, at.End}
		s.context = s.module
		return
	case starts(line, "define "):
		s.current = s.function(dump.FunctionName(string(line)))
	case starts(line, machine):
		name := string(line[len(machine):])
		if colon := strings.LastIndexByte(name, ':'); colon >= 0 {
			name = name[:colon]
		}
		if name == "" { // nothing tells which of the unnamed functions it is
			s.timing = nothing
			return
		}
		form, s.current = MIR, s.function(name)
	case s.module == nil && blocksStart.Match(line) && s.current != nil && len(s.current.Stages) > 0:
		form = Loop
	default:
		return
	}
	s.open, s.hasBlock = &Dump{Span: at, Form: form, Module: s.module}, false
	s.hash.Reset()
}

// function returns the function of a name. A new one joins the log with its first whole dump.
func (s *scanner) function(name string) *Function {
	name = source.Printable(name)
	if f := s.functions[name]; f != nil {
		return f
	}
	return &Function{Name: name}
}

// Unprinted stands for passes whose effect shows only in the dump before a later one.
var Unprinted = &Pass{Name: "unprinted", Title: "passes that the log does not name"}

// finish adds the open dump to its function.
func (s *scanner) finish() {
	f, d := s.current, s.open
	s.open, d.hash = nil, s.hash.Sum64()
	stage := Stage{Pass: s.pass, Dump: d, Context: s.context}
	first := len(f.Stages) == 0
	if !first && d.Form == MIR && !s.hasBlock { // before selection, a machine function is empty
		if s.timing == before {
			f.pending = s.pass
		}
		return
	}
	if first {
		s.functions[f.Name] = f
		s.log.Functions = append(s.log.Functions, f)
	} else if last := f.Stages[len(f.Stages)-1].Dump; last.Form == MIR && d.Form != MIR {
		return // a late module pass prints the IR again, which no longer matters
	} else if last.hash == d.hash && last.Form == d.Form {
		stage.Dump = last
	}
	pending := f.pending
	f.pending = nil
	if s.timing == before {
		f.pending, stage.Pass = s.pass, pending
		if pending == nil && !first {
			if stage.Dump == d && !f.revealUnseen(d) {
				stage.Pass, stage.Remarks = f.takeBackLoops()
				f.Stages = append(f.Stages, stage)
			}
			f.last().Context, f.unseen = s.context, 0
			return
		}
	}
	f.unseen = 0
	s.add(f, stage)
}

// takeBackLoops returns the pass to which a dump before the next pass is due. If that printed
// only loops or regions, the whole function takes their place.
func (f *Function) takeBackLoops() (pass *Pass, remarks []*Remark) {
	var idle []Stage // other passes on the same loops
	for n := len(f.Stages) - 1; n > 0 && f.Stages[n].Form == Loop; n-- {
		stage := f.Stages[n]
		if printed := stage.Dump != f.Stages[n-1].Dump; printed && pass == nil {
			pass = stage.Pass
		} else if printed && stage.Pass != pass {
			break
		}
		if stage.Pass == pass {
			remarks = slices.Concat(stage.Remarks, remarks)
		} else {
			idle = append(idle, stage)
		}
		f.Stages = f.Stages[:n]
	}
	for _, stage := range slices.Backward(idle) {
		if stage.Pass == pass {
			remarks = append(remarks, stage.Remarks...)
			continue
		}
		stage.Dump = f.last().Dump
		f.Stages = append(f.Stages, stage)
	}
	return cmp.Or(pass, Unprinted), remarks
}

var functionDirective = lazy.MustCompile(`^\t\.type\t"?(.*?)"?,@function`)

func (s *scanner) assemblyLine(line []byte, at Span) {
	s.log.Assembly.End = at.End
	if m := functionDirective.FindSubmatch(line); m != nil {
		s.current = s.functions[source.Printable(string(m[1]))]
		if s.current != nil {
			s.current.Assembly.Start = at.End
		}
	}
	if s.current != nil {
		s.current.Assembly.End = at.End
	}
}
