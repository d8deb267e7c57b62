package trace

import "fmt"

// Caption is the [Note] of an event that is worded as a verb and its instruction.
type Caption uint8

// The captions.
const (
	Inserts Caption = iota
	Erases
	Moves
	Changes
	Visits
)

var verbs = [...]string{Inserts: "inserts ", Erases: "erases ", Moves: "moves ", Changes: "changes it to ", Visits: "visits "}

// Code is what holds the instructions of captions.
type Code interface {
	// AppendInst appends one, as it is now.
	AppendInst(out []byte, inst ID) []byte
}

// Announce records the event of an edit, unless that is folded.
func (r *Recorder) Announce(kind Kind, subject Ref, in Code, c Caption) {
	if r.Announces() {
		EmitNote(r, kind, subject, in, c)
	}
}

// Detail makes the caption a [Note].
func (c Caption) Detail(in Code, inst ID) fmt.Stringer { return &captioned{in, inst, c} }

type captioned struct {
	in      Code
	inst    ID
	caption Caption
}

func (c *captioned) String() string { return Text(c) }

func (c *captioned) AppendTo(out []byte) []byte {
	return c.in.AppendInst(append(out, verbs[c.caption]...), c.inst)
}
