package code

import (
	"errors"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// Unsupported is the refusal of something in the IR that the back end has no code for.
type Unsupported struct {
	What string   // "the intrinsic @llvm.amdgcn.image.load"
	Inst *ir.Inst // may be nil
}

func (u *Unsupported) Error() string {
	if u.Inst == nil {
		return "the back end does not support " + u.What
	}
	return fmt.Sprintf("the back end does not support %s, in: %s", u.What, u.Inst.Brief())
}

// Unwrap marks the error as a refusal, and no bug.
func (u *Unsupported) Unwrap() error { return errors.ErrUnsupported }

// Refuse returns the refusal of an instruction.
func Refuse(inst *ir.Inst, format string, args ...any) *Unsupported {
	return &Unsupported{fmt.Sprintf(format, args...), inst}
}

// Blunder is what a validator returns when it knows which event did the harm.
type Blunder struct {
	Event trace.Seq
	What  string
}

func (b *Blunder) Error() string { return b.What }
