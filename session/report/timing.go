package report

import (
	"context"
	"fmt"
	"slices"

	"wavestep/ir/launch"
	"wavestep/session/execution"
	"wavestep/session/symbol"
)

// launch runs each launch on the kernels that it names and, in a run that has none of that name, on their partners.
func (t *Table) launch(ctx context.Context, request Request) error {
	failed := map[*Row]bool{}
	for i, l := range request.Launches {
		rows := launched(t.Rows, l, request.Launches)
		if rows == nil && request.Function == "" {
			return fmt.Errorf("launch %d is of %q, and no kernel has that name", i+1, l.Kernel)
		}
		for _, r := range rows {
			if r.Summary == nil {
				continue
			}
			if !r.isNamedBy(l) {
				r.annotation = r.annotation.With(nil, "it ran on the launch of "+symbol.Short(l.Kernel))
			}
			if err := r.time(ctx, l, request.Limits); err != nil {
				if request.Explain != nil {
					err = request.Explain(err)
				}
				r.Errors, failed[r] = append(r.Errors, fmt.Sprintf("launch %d: %v", i+1, err)), true
			}
		}
	}
	for r := range failed { // a sum that lacks a launch would look like a gain
		for _, figure := range launchFigures {
			delete(r.Figures, figure)
		}
	}
	return ctx.Err()
}

func (r *Row) isNamedBy(l launch.Launch) bool {
	return r.Function != "" && symbol.Names(l.Kernel, r.Function)
}

// launched returns the rows that one of all the launches runs on. A partner takes it unless it has a launch of its own, or of
// its instance, or its file has a kernel that fits better.
func launched(rows []*Row, l launch.Launch, all []launch.Launch) (chosen []*Row) {
	type member struct {
		run   *Run
		group *Row
	}
	const ofGroup, ofInstance, named = 1, 2, 3
	groups, instances, spokenFor := map[*Row]bool{}, map[instance]bool{}, map[instance]bool{}
	hasOwn := map[*Row]bool{}
	for _, r := range rows {
		if r.isNamedBy(l) {
			groups[r.First], instances[r.instance()] = true, true
		}
		if slices.ContainsFunc(all, r.isNamedBy) {
			hasOwn[r], spokenFor[r.instance()] = true, true
		}
	}
	fits, best := map[*Row]int{}, map[member]int{}
	for _, r := range rows {
		switch {
		case r.isNamedBy(l):
			fits[r] = named
		case hasOwn[r]:
		case instances[r.instance()]:
			fits[r] = ofInstance
		case groups[r.First] && !spokenFor[r.instance()]:
			fits[r] = ofGroup
		}
		m := member{r.root(), r.First}
		best[m] = max(best[m], fits[r])
	}
	for _, r := range rows {
		if fits[r] > 0 && fits[r] == best[member{r.root(), r.First}] {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

func (r *Row) time(ctx context.Context, l launch.Launch, limits launch.Limits) error {
	l.Kernel = r.Function
	if r.Root != nil {
		l.LDS = nil // each of Triton's compilations has its own
	}
	launches := []launch.Launch{l}
	if r.Complete != nil {
		if err := r.Complete(launches); err != nil {
			return err
		}
	}
	profile, err := execution.Time(ctx, r.Compiler, r.annotation, launches[0], limits)
	if err != nil {
		return err
	}
	r.annotation = profile.Annotation
	r.Figures[Executed] += int(profile.Total.Count)
	r.Figures[Cycles] += profile.Cycles
	r.Figures[BankConflicts] += int(profile.Total.BankConflicts)
	r.Figures[CacheLines] += int(profile.Total.CacheLines)
	return nil
}
