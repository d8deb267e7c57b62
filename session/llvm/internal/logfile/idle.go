package logfile

// This file adds the passes that ran without printing a dump. Three things tell of them: a header that says
// "omitted", a line from the gate that -opt-disable or -opt-bisect-limit puts before each optional pass, and
// the list of llc's IR passes that wavestep writes into a log in which only those that change something print.

import (
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
)

// PipelineLine starts a line that wavestep adds to a log: an IR pass, as "Title (name)", that prints if it changes anything.
const PipelineLine = "*** Pipeline: "

// DisablesLine says that -opt-disable was in force, for a run that may come to no optional pass.
const DisablesLine = "OptDisable: running pass none on [module]\n"

// LeftOutLine returns a line that says that a pass was not run on any function.
func LeftOutLine(pass string) string {
	return "OptDisable: NOT running pass " + pass + " on [module]\n"
}

var (
	pipelineLine = lazy.MustCompile(`^(.+) \(([\w.-]+)\)$`)
	gateLine     = lazy.MustCompile(`^(OptDisable|BISECT): (NOT )?running pass (?:\(\d+\) )?(.+?) on (.+)$`)
)

// gate is an optional pass that has been announced, and has not yet printed.
type gate struct {
	pass, unit string
	function   *Function // nil for a module
	disables   bool      // whether -opt-disable takes that name
}

// isGate notes a line that announces a pass.
func (s *scanner) isGate(line []byte) bool {
	if starts(line, PipelineLine) {
		if m := pipelineLine.FindStringSubmatch(string(line[len(PipelineLine):])); m != nil {
			s.endSection()
			s.pipeline = append(s.pipeline, s.passNamed(m[2], m[1]))
		}
		return true
	}
	if !starts(line, "OptDisable: ") && !starts(line, "BISECT: ") {
		return false
	}
	m := gateLine.FindStringSubmatch(string(line))
	if m == nil {
		return false
	}
	s.endSection()
	s.closeGate()
	g := &gate{pass: m[3], unit: m[4], disables: m[1] == "OptDisable"}
	s.log.Disables = s.log.Disables || g.disables
	functions := s.functionsOf(g.unit)
	if g.unit == "loop" || strings.HasPrefix(g.unit, "region") {
		g.function = s.current
	} else if len(functions) == 1 && g.unit != wholeModule {
		g.function, s.current = functions[0], functions[0]
	}
	pass, legacy := s.known[g.pass], g.unit == "loop" || strings.HasPrefix(g.unit, "function (") || strings.HasPrefix(g.unit, "module (")
	if pass != nil && g.disables {
		pass.Switch = g.pass
	}
	if pass == nil && g.function != nil && s.pipeline != nil { // selection begins, and may never print
		s.catchUp(g.function, len(s.pipeline))
	}
	s.gate = g
	if m[2] == "" || !g.disables {
		return true
	}
	s.log.LeftOut[g.pass] = true
	if !legacy { // no header follows
		s.gate, pass = nil, s.passNamed(g.pass, g.pass)
		pass.Switch = g.pass
		for _, f := range functions {
			s.addIdle(f, pass)
		}
	}
	return true
}

// closeGate ends a pass that printed nothing. Only a list of passes makes sure that it changed nothing.
func (s *scanner) closeGate() {
	g := s.gate
	s.gate = nil
	if g == nil || g.function == nil || len(g.function.Stages) == 0 || s.pipeline == nil {
		return
	}
	pass := s.known[g.pass]
	if pass == nil { // a machine pass, on a function that is not printed
		s.remarks = nil
	} else if s.remarks != nil || g.function.remarks != nil || slices.Contains(s.pipeline[g.function.listed:], pass) {
		s.addIdle(g.function, pass)
	}
}

// passGate ends a gate with the header that follows it.
func (s *scanner) passGate(pass *Pass, unit string) {
	g := s.gate
	if g == nil {
		return
	}
	if pass.Name != g.pass && pass.Title != g.pass && (!pass.Class || unit != g.unit) {
		remarks := s.remarks // they are rather of the pass that prints
		s.remarks = nil
		s.closeGate()
		s.remarks = remarks
		return
	}
	s.gate = nil
	if g.disables {
		pass.Switch = g.pass
	}
}

const wholeModule = "[module]"

// functionsOf returns the known functions that a pass's unit of work takes in.
func (s *scanner) functionsOf(unit string) (functions []*Function) {
	if unit == wholeModule {
		for _, f := range s.log.Functions {
			if last := f.last(); last.Context == s.context && last.Form != MIR { // the others have been removed
				functions = append(functions, f)
			}
		}
		return functions
	}
	if _, function, ok := strings.Cut(unit, " in function "); ok {
		unit = function
	}
	if f := s.functions[source.Printable(unit)]; f != nil {
		return []*Function{f}
	}
	for name := range strings.SplitSeq(strings.Trim(strings.TrimPrefix(unit, "function "), "()"), ", ") {
		if f := s.functions[source.Printable(name)]; f != nil {
			functions = append(functions, f)
		}
	}
	return functions
}

// addIdle adds a pass that left a function as it was.
func (s *scanner) addIdle(f *Function, pass *Pass) {
	s.add(f, Stage{Pass: pass, Dump: f.last().Dump, Context: s.context})
}

// add appends a stage with its remarks, after the listed passes that must have run before it.
func (s *scanner) add(f *Function, stage Stage) {
	if i := slices.Index(s.pipeline[f.listed:], stage.Pass); i >= 0 {
		s.catchUp(f, f.listed+i)
		f.listed++
	} else if stage.Form == MIR {
		s.catchUp(f, len(s.pipeline))
	}
	if stage.Pass != nil {
		stage.Remarks = append(stage.Remarks, s.takeRemarks(f)...)
	}
	f.Stages = append(f.Stages, stage)
}

func (s *scanner) catchUp(f *Function, upTo int) {
	for ; f.listed < upTo; f.listed++ {
		if len(f.Stages) > 0 {
			f.Stages = append(f.Stages, Stage{Pass: s.pipeline[f.listed], Dump: f.last().Dump, Context: f.last().Context})
		}
	}
}

// invalidated matches what -print-changed says in place of a dump when a pass has deleted its loop.
var invalidated = lazy.MustCompile(`^Pass (\w+) invalidated$`)

// addUnseen adds such a pass, without a dump so far.
func (s *scanner) addUnseen(class string) {
	f := s.current
	if f == nil || len(f.Stages) == 0 || s.gate == nil || s.gate.function != f {
		return
	}
	pass := s.passNamed(class, class)
	pass.Class = true
	s.passGate(pass, s.gate.unit)
	s.addIdle(f, pass)
	if f.unseen == 0 {
		f.unseen = len(f.Stages) - 1
	}
}

// revealUnseen gives such a pass, if there is one, the first dump that is taken before another.
func (f *Function) revealUnseen(d *Dump) bool {
	for i := f.unseen; i > 0 && i < len(f.Stages); i++ {
		f.Stages[i].Dump = d
	}
	return f.unseen > 0
}
