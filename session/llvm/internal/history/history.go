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
	"regexp"
	"strings"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/llvm/internal/regs"
	"wavestep/session/pipeline"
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

	log      *logfile.Log
	function *logfile.Function
	cpu      *target.CPU
	rec      *trace.Recorder
	timeline *trace.Timeline

	nodes []*node            // by ID; the first is nil
	named map[string][]*node // each IR line or argument that ever had a name
	temps map[string]*node   // registers, virtual and physical
	files map[string]string

	ir, mir *listing
	// The state at the cursor.
	shown    *listing
	irDump   *logfile.Dump // of exactly the IR that the listing has, or nil
	finished int           // how many of Passes have ended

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
	Allocating bool // whether register allocation has begun
	// Allocated, Peak and Extent are those of [regs.Pressure]. They are zero in IR.
	Allocated    bool
	Peak, Extent analysis.Registers
	frame        []dump.FrameObject
}

// Machine reports whether the pass left machine IR.
func (p Pass) Machine() bool { return p.Form == logfile.MIR }

var allocator = regexp.MustCompile(`^(?:greedy|regalloc(?:fast|basic|pbqp)|virtregrewriter|RAGreedyPass|RegAllocFastPass|VirtRegRewriterPass)$`)

// Build reads each dump of a function. It tells progress how many it has read.
func Build(ctx context.Context, log *logfile.Log, f *logfile.Function, cpu *target.CPU, progress func(stages int)) (*History, error) {
	h := &History{log: log, function: f, cpu: cpu, nodes: []*node{nil}, ir: newListing(false), mir: newListing(true),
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
		allocating = allocating || stage.Pass != nil && allocator.MatchString(stage.Pass.Name)
		if i > 0 && stage.Dump == f.Stages[i-1].Dump {
			continue
		}
		if h.rec.Latest() >= pipeline.MaxEvents {
			h.Failure = fmt.Errorf("@%s has more than %d events, the limit of a timeline", f.Name, pipeline.MaxEvents)
			break
		}
		if err := h.add(Pass{Stage: stage, Index: i, Allocating: allocating}); err != nil {
			return nil, err
		}
	}
	if h.Failure != nil {
		_ = h.rec.RunPass("failure", "the timeline goes no further", func() error { return h.Failure })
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

// add records a pass, unless it changed nothing. The first dump is where the timeline starts.
func (h *History) add(pass Pass) error {
	f, err := h.read(pass.Dump)
	if err != nil || len(f.Lines) == 0 && h.rec != nil { // before selection, a machine function is empty
		return err
	}
	pass.frame = f.Frame
	l, pressure := h.ir, (*regs.Pressure)(nil)
	if f.Machine {
		l, pressure = h.mir, regs.Measure(f, h.cpu.WaveSize, pass.Allocating)
		pass.Allocated, pass.Peak, pass.Extent = pressure.Allocated, pressure.Peak, pressure.Extent
		h.noteSpills(f)
	}
	c := l.changeTo(f)
	if l == h.shown && c.empty() {
		return h.locate(c.old, c.lines, pass.Dump)
	}
	var nodes []*node
	if h.rec == nil {
		h.shown, nodes = l, h.apply(c)
		h.settle(pass)
		h.rec = trace.NewRecorder()
		_ = h.rec.RunPass(InputPass, describeStart(pass.Pass), func() error { return nil })
	} else {
		_ = h.rec.RunPass(trace.Pass(pass.Pass.Name), h.describe(pass), func() error {
			trace.Set(h.rec, &h.shown, l)
			nodes = h.apply(c)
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

func (h *History) describe(pass Pass) string {
	if last := h.Passes[len(h.Passes)-1]; last.Form == logfile.Loop && pass.Form == logfile.IR && last.Pass != pass.Pass {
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
type newPeak struct{ vgprs, sgprs, wasVGPRs, wasSGPRs int }

// Peak returns the two counts.
func (p newPeak) Peak() (vgprs, sgprs int) { return p.vgprs, p.sgprs }

func (p newPeak) String() string {
	return fmt.Sprintf("the peak rises to %d VGPRs and %d SGPRs, from %d and %d", p.vgprs, p.sgprs, p.wasVGPRs, p.wasSGPRs)
}

func (h *History) announcePeak(p *regs.Pressure, nodes []*node) {
	was, now := h.Registers(h.Passes[len(h.Passes)-1].Peak), h.Registers(p.Peak)
	if now.VGPRs > was.VGPRs || now.SGPRs > was.SGPRs {
		h.rec.Emit(trace.Pressure, nodes[p.PeakLine].ref, newPeak{now.VGPRs, now.SGPRs, was.VGPRs, was.SGPRs})
	}
}
