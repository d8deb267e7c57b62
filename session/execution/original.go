package execution

// Machine code has lost the names of variables, and which accesses are atomic. Where its IR is at hand, that tells both.

import (
	"slices"

	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/session/debugger"
	"wavestep/session/view"
)

// mostInterpreted bounds the steps of the runs of the IR, which cannot be interrupted.
const mostInterpreted = 4 << 20

// interpret returns the findings of the launch in the input IR, and whether those are all. For visible, see [interp.Options].
func (t *Target) interpret(visible bool) (findings []launch.Finding, complete bool) {
	work, err := t.compiler.Work()
	if err != nil {
		return nil, false
	}
	limits := t.limits.OrDefault()
	limits.Sanitized, limits.Steps = true, min(limits.Steps, mostInterpreted)
	options := interp.Options{Hardware: interp.HardwareOf(t.program.Target.CPU), Visible: visible}
	result, err := interp.New(work.Pipeline.Module(), (*ir.Global).Body, options).Run(t.launch, limits)
	if result == nil {
		return nil, false
	}
	return result.Findings, err == nil && result.Unsearched == ""
}

// consultIR names the variables that findings lack, and takes out the races which the IR shows to be none.
func (c *code) consultIR(findings []launch.Finding, progress debugger.Progress) []launch.Finding {
	isDoubtful := func(f launch.Finding) bool { return f.Kind == launch.Race && !f.Unwaited }
	isUnnamed := func(f launch.Finding) bool { return f.Variable == "" && f.Kind <= launch.Bounds }
	if c.target.assembly == "" || !slices.ContainsFunc(findings, isDoubtful) && !slices.ContainsFunc(findings, isUnnamed) {
		return findings
	}
	progress("comparing the findings with those of the IR")
	own, complete := c.target.interpret(false)
	if complete && slices.ContainsFunc(findings, isDoubtful) && !slices.ContainsFunc(own, func(f launch.Finding) bool { return f.Kind == launch.Race }) {
		seeming, _ := c.target.interpret(true)
		findings = slices.DeleteFunc(findings, func(f launch.Finding) bool { return isDoubtful(f) && len(c.variablesLike(f, seeming)) > 0 })
	}
	for i, f := range findings {
		if names := c.variablesLike(f, own); isUnnamed(f) && len(names) == 1 && names[0] != "" {
			findings[i].Variable, findings[i].Text = names[0], f.Text+" (in "+names[0]+")"
		}
	}
	return findings
}

// variablesLike returns the distinct variables of the IR's findings that have the kind and the lines of one in the code.
func (c *code) variablesLike(f launch.Finding, inIR []launch.Finding) (names []string) {
	for _, g := range inIR {
		alike := c.mayBe(&f.Site, &g.Site) && c.mayBe(f.Other, g.Other)
		swapped := f.Kind == launch.Race && c.mayBe(&f.Site, g.Other) && c.mayBe(f.Other, &g.Site)
		if f.Kind == g.Kind && (alike || swapped) && !slices.Contains(names, g.Variable) {
			names = append(names, g.Variable)
		}
	}
	return names
}

// mayBe reports whether nothing says that a site in the code is on another line than one in the IR. Either may be nil.
func (c *code) mayBe(site, inIR *launch.Site) bool {
	if site == nil || inIR == nil || inIR.Line == 0 || inIR.Near {
		return true
	}
	pc, exact := c.Find(object.Base + site.Code.Address)
	if !exact {
		return false
	}
	frames := c.frames(pc)
	return len(frames) == 0 || slices.ContainsFunc(frames, func(at view.Location) bool { return at.Line == inIR.Line })
}
