package check

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

func (c *checker) tryLaunches() (*Finding, error) {
	subjects := map[*ir.Global]*subject{}
	for i := range c.request.Launches {
		l := &c.request.Launches[i]
		g := c.module.Lookup(ir.Name{Text: l.Kernel})
		switch {
		case g == nil || g.Source == nil:
			return nil, fmt.Errorf("launch %d: %s defines no kernel named %q", i+1, c.module.File, l.Kernel)
		case c.request.Function != nil && !slices.Contains(calleesFirst([]*ir.Global{g}), c.request.Function):
			continue
		case subjects[g] == nil:
			var err error
			if subjects[g], err = c.newSubject(g); err != nil {
				return nil, err
			}
		}
		if finding, err := subjects[g].tryLaunch(input{launch: l, number: i + 1}); finding != nil || err != nil {
			return finding, err
		}
	}
	return nil, nil
}

func (s *subject) tryLaunch(in input) (*Finding, error) {
	s.tally.asked = true
	leaveOut := func(why string) { s.tally.leaveOut(fmt.Sprintf("launch %d: %s", in.number, why)) }
	if size := in.launch.GroupSize(); !allowsGroup(s.global, size) {
		leaveOut(fmt.Sprintf("the kernel's attributes rule out a work-group of %v", size))
		return nil, nil
	}
	s.noteFindings(in)
	want, err := in.run(s.program(reference, irLevel), s.request.Limits)
	if _, ran := errors.AsType[*interp.Error](err); ran {
		leaveOut("the original fails: " + err.Error())
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("launch %d: %w", in.number, err)
	}
	t := &trial{subject: s, input: in, want: want}
	switch v := t.interpret(s.program(compiled, irLevel)); {
	case v.differs != "":
		return t.blame(v)
	case v.unsure != "":
		leaveOut(v.unsure)
		return nil, nil
	}
	in.reached = s.talliesOf(want.Blocks)
	for _, b := range in.reached {
		b.compared++
	}
	s.kept = append(s.kept, in)
	return nil, nil
}

// allowsGroup reports whether a kernel's attributes let it run in work-groups of a size.
func allowsGroup(kernel *ir.Global, size launch.Dim3) bool {
	if required, ok := target.RequiredWorkGroupSize(kernel); ok {
		return required == [3]int{int(size[0]), int(size[1]), int(size[2])}
	}
	_, most := target.FlatWorkGroupSize(kernel)
	return product(size) <= most
}
