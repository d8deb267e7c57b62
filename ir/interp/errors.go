package interp

import (
	"errors"
	"fmt"

	"wavestep/ir/launch"
)

// Error is a run that stopped at an instruction. It wraps an *[UndefinedError], an
// *[UnsupportedError], a limit of package launch, or the failure to read a body.
type Error struct {
	Trail // up to the instruction
	// Steps is what the run had counted against its limit.
	Steps uint64
	// Output is what it had printed.
	Output string
	// Findings are those up to the error, which is the last if it is of their kinds.
	Findings []launch.Finding

	cause    error
	place    string
	workItem launch.Dim3
}

func (e *Error) Error() string {
	return fmt.Sprintf("%v, %s, work-item %v", e.cause, e.place, e.workItem)
}

// Unwrap returns why the run stopped.
func (e *Error) Unwrap() error { return e.cause }

// UndefinedError is undefined behaviour, or a trap: the program has no result on this input.
type UndefinedError struct {
	what  string
	cause error
	// variable is the object that an access has left.
	variable *object
}

func (e *UndefinedError) Error() string { return e.what }

// Unwrap returns an *[Overrun], what tells a kind of [launch.Finding], or else nil.
func (e *UndefinedError) Unwrap() error { return e.cause }

// Overrun is an access beyond an object of a [Call].
type Overrun struct {
	Object   int
	From, To int64 // the bytes accessed, counted from the object's start
}

func (o *Overrun) Error() string {
	return fmt.Sprintf("bytes %d to %d of object %d", o.From, o.To, o.Object)
}

// Unwrap returns [launch.ErrOutOfBounds].
func (o *Overrun) Unwrap() error { return launch.ErrOutOfBounds }

// UnsupportedError is something valid that the interpreter cannot execute.
type UnsupportedError struct{ what string }

func (e *UnsupportedError) Error() string { return "cannot execute " + e.what }

// Unwrap returns [errors.ErrUnsupported].
func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }

// halt is the panic that carries an error out of the closures of decoded code.
type halt struct{ err error }

// catch runs body and returns the error that it halted with, if any.
func catch(body func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case halt:
			err = p.err
		default:
			panic(p)
		}
	}()
	body()
	return nil
}

func must(err error) {
	if err != nil {
		panic(halt{err})
	}
}

func unsupported(format string, facts ...any) halt {
	return halt{&UnsupportedError{fmt.Sprintf(format, facts...)}}
}

// undefined blames a lane for undefined behaviour.
func (w *wave) undefined(lane int, format string, facts ...any) halt {
	return w.fault(lane, nil, format, facts...)
}

// fault is undefined with a cause.
func (w *wave) fault(lane int, cause error, format string, facts ...any) halt {
	w.culprit = lane
	return halt{&UndefinedError{what: fmt.Sprintf(format, facts...), cause: cause}}
}

// locate adds to an error where the wave stands.
func (w *wave) locate(err error) *Error {
	return &Error{Trail: w.run.trail, Steps: w.run.steps, Findings: w.findingsUpTo(err), cause: err, place: w.place(), workItem: w.group.GlobalID(w.first + w.blamed())}
}

func (w *wave) place() string {
	f := w.frame
	switch {
	case f == nil:
		return fmt.Sprintf("on entry to %v", w.run.entry.global)
	case f.inst() == nil:
		return fmt.Sprintf("on entry to %v", f.fn.global)
	}
	return fmt.Sprintf("at `%s` in %v", f.inst().Brief(), f.fn.global)
}

func (w *wave) blamed() int {
	if w.culprit < 0 && len(w.active) > 0 {
		return w.active[0]
	}
	return max(w.culprit, 0)
}

// undecided notes that the run goes on by a choice that the IR leaves open.
func (w *wave) undecided(why string) {
	if w.run.undecided == "" {
		w.run.undecided = why + " " + w.place()
	}
}

// decide returns the bits of a value that steers the run.
func (w *wave) decide(lane int, c cell, role string) uint64 {
	switch {
	case c.kind.isUndef() && w.run.search != nil:
		w.useUnwritten(lane, c.kind, role)
	case c.kind >= undef:
		panic(w.undefined(lane, "%s is %v", role, c.kind))
	case c.kind > placed && w.run.undecided == "":
		w.undecided(role + " depends on a value that the IR leaves open,")
	}
	return c.bits
}
