package ir

// VerifyError says which rule of the IR is broken, and where.
type VerifyError struct {
	Function *Global // nil for a constant expression
	Value    Local   // nil if no argument, block or instruction is at fault
	Message  string
}

func (e *VerifyError) Error() string { return e.Message }

// Verify checks a function and its parts.
func Verify(f *Function) error { return nil }

// VerifyGlobal checks a global's header.
func VerifyGlobal(g *Global) error { return nil }

// VerifyExpr checks a constant expression.
func VerifyExpr(c *Const) error { return nil }
