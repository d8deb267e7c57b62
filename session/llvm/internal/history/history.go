// Package history turns the dumps of one function into a timeline.
//
// Each dump is matched with the one before it, and the difference becomes insert,
// replace and erase events with undoable edits. Only one dump is in memory at a
// time, and the timeline holds only the lines that changed.
package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/llvm/internal/regs"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// InputPass names the stretch that opens each timeline, in which nothing changes.
const InputPass = "input"

// History is one function's inferred compilation. It is a view.Source.
type History struct {
	// Passes has an entry for each pass of the timeline, but for one that failed.
	Passes []Pass
	// ScalarSpills and VectorSpills are by loop depth.
	ScalarSpills, VectorSpills []regs.Traffic
	// Failure is why the timeline ends in an error event, or nil.
	Failure error
	// ReadIR parses a dump of the function within a dump of its module. Set it before anything asks for dependences.
	ReadIR func(module *logfile.Span, body *logfile.Dump) (*ir.Function, error)

	log          *logfile.Log
	function     *logfile.Function
	cpu          *target.CPU
	declarations Declarations
	labels       map[trace.Pass]string // of opt's passes, their names in -passes
	rec          *trace.Recorder
	timeline     *trace.Timeline

	nodes []*node            // by ID; the first is nil
	named map[string][]*node // each IR line or argument that ever had a name
	temps map[string]*node   // registers, virtual and physical
	files map[string]string
	dirs  map[string]string // of the source files

	ir, mir *listing
	// The state at the cursor.
	shown    *listing
	irDump   *logfile.Dump // of exactly the IR that the listing has, or nil
	finished int           // how many of Passes there are up to the last that has ended and changed something

	output outputCache
	parsed parsedIR
	// accesses has the first load and store through each pointer of the IR that was selected.
	accesses map[pointerAccess]*node
}

// Pass is what one pass left.
type Pass struct {
	logfile.Stage
	Index      int // of the Stage in its function
	End        trace.Seq
	Changed    bool // whether the listing differs from that before it
	Allocating bool // whether register allocation has begun
	// Allocated, Peak and Extent are those of [regs.Pressure]. They are zero in IR.
	Allocated    bool
	Peak, Extent analysis.Registers
	frame        []dump.FrameObject
}

// Machine reports whether the pass left machine IR.
func (p Pass) Machine() bool { return p.Form == logfile.MIR }

var allocator = lazy.MustCompile(`^(?:greedy|regalloc(?:fast|basic|pbqp)|virtregrewriter|RAGreedyPass|RegAllocFastPass|VirtRegRewriterPass)$`)

// Allocates reports whether the pass is one of the register allocator's own.
func (p Pass) Allocates() bool { return p.Pass != nil && allocator.MatchString(p.Pass.Name) }

// Build reads each dump of a function. It tells progress how many it has read.
func Build(ctx context.Context, log *logfile.Log, f *logfile.Function, cpu *target.CPU, config *pipeline.Config, declarations Declarations, progress func(stages int)) (*History, error) {
	h := &History{log: log, function: f, cpu: cpu, declarations: declarations, labels: map[trace.Pass]string{}, nodes: []*node{nil}, ir: newListing(false), mir: newListing(true),
		named: map[string][]*node{}, temps: map[string]*node{}, files: map[string]string{}}
	if log.Fault != "" {
		h.Failure = errors.New(strings.ReplaceAll(log.Fault, "\n", "; "))
	}
	allocating := false
	for i, stage := range f.Stages {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		progress(i)
		allocating = allocating || Pass{Stage: stage}.Allocates()
		if stage.Pass != nil && stage.Pass.Class && stage.Pass.Switch != "" {
			h.labels[trace.Pass(stage.Pass.Name)] = stage.Pass.Switch
		}
		if h.rec.Latest() >= config.EventLimit() {
			h.Failure = config.TooManyEvents("@" + f.Name)
			break
		}
		if err := h.add(Pass{Stage: stage, Index: i, Allocating: allocating}); err != nil {
			return nil, err
		}
	}
	if h.Failure != nil {
		_ = h.rec.RunPass("failure", "the timeline goes no further", func() error {
			h.announceCulprit()
			return h.Failure
		})
	}
	h.timeline = h.rec.Timeline()
	return h, nil
}

func (h *History) read(d *logfile.Dump) (*dump.Function, error) {
	text, err := h.log.Text(d.Span)
	if d.Form == logfile.MIR {
		return dump.ParseMIR(text), err
	}
	return dump.ParseIR(text), err
}

// add records a pass. The first dump is where the timeline starts.
func (h *History) add(pass Pass) error {
	if pass.Index > 0 && pass.Dump == h.function.Stages[pass.Index-1].Dump {
		h.addIdle(pass, nil)
		return nil
	}
	f, err := h.read(pass.Dump)
	if err != nil {
		return err
	}
	if len(f.Lines) == 0 && h.rec != nil {
		h.addIdle(pass, nil)
		return nil
	}
	pass.frame, pass.Changed = f.Frame, true
	l, pressure := h.ir, (*regs.Pressure)(nil)
	if f.Machine {
		l, pressure = h.mir, regs.Measure(f, h.cpu.WaveSize, pass.Allocating)
		pass.Allocated, pass.Peak, pass.Extent = pressure.Allocated, pressure.Peak, pressure.Extent
		h.noteSpills(f)
	}
	c := l.changeTo(f)
	if l == h.shown && c.empty() {
		h.addIdle(pass, pass.Dump)
		return h.locate(c.old, c.lines, pass.Dump)
	}
	var nodes []*node
	if h.rec == nil {
		h.shown, nodes = l, h.apply(c, pass)
		h.settle(pass)
		h.rec = trace.NewRecorder()
		_ = h.rec.RunPass(InputPass, describeStart(pass.Pass), func() error {
			h.announceRemarks(pass)
			return nil
		})
	} else {
		_ = h.rec.RunPass(trace.Pass(pass.Pass.Name), h.describe(pass), func() error {
			trace.Set(h.rec, &h.shown, l)
			nodes = h.apply(c, pass)
			if pressure != nil {
				h.announcePeak(pressure, nodes)
			}
			return nil
		})
		h.settle(pass)
	}
	h.Passes[len(h.Passes)-1].End = h.rec.Latest()
	h.addArguments(f.Header)
	if err := h.locate(nodes, c.lines, pass.Dump); err != nil {
		return err
	}
	if f.Machine && len(c.old) == 0 {
		h.linkToIR(nodes)
	}
	return nil
}

// addIdle records a pass that leaves the listing as it is, though it may have printed a dump of its own.
func (h *History) addIdle(pass Pass, own *logfile.Dump) {
	if pass.Pass == logfile.Unprinted {
		return
	}
	idle := h.Passes[len(h.Passes)-1]
	idle.Pass, idle.Context, idle.Remarks, idle.Index = pass.Pass, pass.Context, pass.Remarks, pass.Index
	idle.Changed, idle.Allocating = false, pass.Allocating
	summary := pass.Pass.Title
	if own != nil && own.Form != logfile.Loop {
		idle.Dump = own
		summary += " (its dump differs only in marks or numbers that are left out here)"
	}
	if h.log.LeftOut[pass.Pass.Switch] {
		summary = "left out on request"
	}
	_ = h.rec.RunPass(trace.Pass(pass.Pass.Name), summary, func() error {
		h.announceRemarks(idle)
		return nil
	})
	idle.End = h.rec.Latest()
	h.Passes = append(h.Passes, idle)
}

func (h *History) describe(pass Pass) string {
	if last := h.Passes[h.finished-1]; last.Form == logfile.Loop && pass.Form == logfile.IR && last.Pass != pass.Pass {
		return pass.Pass.Title + " (inferred; with whatever " + last.Pass.Name + " changed outside the blocks that it printed)"
	}
	return pass.Pass.Title + " (inferred)"
}

func describeStart(pass *logfile.Pass) string {
	const inferred = "; all events are inferred from LLVM's dumps"
	if pass == nil {
		return "the function before any pass" + inferred
	}
	return "the function as first printed, after " + pass.Name + inferred
}

// settle makes a pass's dump the one that describes the state.
func (h *History) settle(pass Pass) {
	h.Passes = append(h.Passes, pass)
	trace.Set(h.rec, &h.finished, len(h.Passes))
	if pass.Form == logfile.IR {
		trace.Set(h.rec, &h.irDump, pass.Dump)
	}
}

// announce records an edit's event.
func (h *History) announce(kind trace.Kind, subject trace.Ref, detail fmt.Stringer) {
	h.rec.Emit(kind, subject, detail)
	if h.irDump != nil && h.shown == h.ir {
		trace.Set(h.rec, &h.irDump, nil)
	}
}

// noteSpills keeps the counts of the last dump that has spills, since later passes lower them.
func (h *History) noteSpills(f *dump.Function) {
	scalar, vector := regs.Spills(f)
	if scalar != nil {
		h.ScalarSpills = scalar
	}
	if vector != nil {
		h.VectorSpills = vector
	}
}

// newPeak is the detail of a pressure event.
type newPeak struct {
	vgprs, sgprs, wasVGPRs, wasSGPRs int
	first                            bool
}

// Peak returns the two counts.
func (p newPeak) Peak() (vgprs, sgprs int) { return p.vgprs, p.sgprs }

func (p newPeak) String() string {
	vgprs, sgprs := view.Count(p.vgprs, "VGPR"), view.Count(p.sgprs, "SGPR")
	switch {
	case p.first:
		return fmt.Sprintf("the first peak in machine IR is %s and %s", vgprs, sgprs)
	case p.sgprs <= p.wasSGPRs:
		return fmt.Sprintf("the peak rises to %s, from %d", vgprs, p.wasVGPRs)
	case p.vgprs <= p.wasVGPRs:
		return fmt.Sprintf("the peak rises to %s, from %d", sgprs, p.wasSGPRs)
	}
	return fmt.Sprintf("the peak rises to %s and %s, from %d and %d", vgprs, sgprs, p.wasVGPRs, p.wasSGPRs)
}

func (h *History) announcePeak(p *regs.Pressure, nodes []*node) {
	last := h.Passes[len(h.Passes)-1]
	was, now := h.Registers(last.Peak), h.Registers(p.Peak)
	if now.VGPRs <= was.VGPRs && now.SGPRs <= was.SGPRs {
		return
	}
	line := p.PeakLine
	if now.VGPRs <= was.VGPRs {
		line = slices.IndexFunc(p.At, func(at analysis.Registers) bool { return at.SGPRs == p.Peak.SGPRs })
	}
	h.rec.Emit(trace.Pressure, nodes[line].ref, newPeak{now.VGPRs, now.SGPRs, was.VGPRs, was.SGPRs, !last.Machine()})
}
