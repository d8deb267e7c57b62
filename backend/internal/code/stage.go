package code

import (
	"fmt"
	"slices"

	"wavestep/ir/trace"
)

// Stage describes one stage of a back end.
type Stage struct {
	Name    trace.Pass
	Label   string // short, for a header
	Summary string
	// Group, if not empty, is one word for a run of stages where a header has no room for each.
	Group string
}

// Step is a stage with what it does to a T, which is a back end's record of one function.
type Step[T any] struct {
	Stage
	Run func(T) error
}

// NewStep returns a step whose name serves as its label.
func NewStep[T any](name trace.Pass, summary string, run func(T) error) Step[T] {
	return Step[T]{Stage{Name: name, Label: string(name), Summary: summary}, run}
}

// In returns the step as a member of a group.
func (s Step[T]) In(group string) Step[T] {
	s.Group = group
	return s
}

// Infallible adapts the work of a step that cannot fail.
func Infallible[T any](run func(T)) func(T) error {
	return func(function T) error {
		run(function)
		return nil
	}
}

// Pipeline is the steps of a back end, in order.
type Pipeline[T any] []Step[T]

// Constraint says that one stage must run before another.
type Constraint struct {
	First, Then trace.Pass
	Why         string
}

// Ordered returns the pipeline. It panics if that breaks a constraint, so a wrong table stops every test.
func (p Pipeline[T]) Ordered(constraints ...[]Constraint) Pipeline[T] {
	index := func(name trace.Pass) int {
		i := slices.IndexFunc(p, func(s Step[T]) bool { return s.Name == name })
		if i < 0 {
			panic(fmt.Sprintf("a constraint names %s, which is no stage", name))
		}
		return i
	}
	for _, c := range slices.Concat(constraints...) {
		if index(c.First) >= index(c.Then) {
			panic(fmt.Sprintf("%s must run before %s: %s", c.First, c.Then, c.Why))
		}
	}
	return p
}

// Stages lists the stages in order.
func (p Pipeline[T]) Stages() []Stage {
	stages := make([]Stage, len(p))
	for i, step := range p {
		stages[i] = step.Stage
	}
	return stages
}

// Run takes some functions through each stage in turn, on the job's timeline.
// A panic becomes an error that names the stage.
func (p Pipeline[T]) Run(job *Job, functions ...T) error {
	for _, step := range p {
		err := job.Source.Recorder().RunPass(step.Name, step.Summary, func() (err error) {
			defer trace.Recover(&err, step.Name, job.Source.Global())
			for _, f := range functions {
				if err := step.Run(f); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
