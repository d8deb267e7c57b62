package object

import (
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/lazy"
)

// Scope is what the source calls the memory of one function. Symbols do not say that.
type Scope struct {
	// Start and End are the addresses of its code.
	Start, End uint64
	// Parameters has a name for each explicit argument, or is nil.
	Parameters []string
	Residents  []Resident
}

// Resident is a variable in a kernel's LDS, or in a function's frame in scratch memory.
type Resident struct {
	Name  string
	Space ir.AddrSpace
	// Base is the SGPR that Offset counts from. It means nothing in a kernel, whose frame is at address 0.
	Base isa.Reg
	// Size is 0 for LDS that the launch sizes.
	Offset, Size uint64
}

// ScopeAt returns that of the function with an address. It is empty if nothing is known.
func (p *Program) ScopeAt(address uint64) Scope {
	for _, s := range p.Scopes {
		if s.Start <= address && address < s.End {
			return s
		}
	}
	return Scope{}
}

// The comments that our compiler writes after a function's last instruction.
const (
	ParametersComment = "; parameters: "
	VariableComment   = "; variable "
)

var variableComment = lazy.MustCompile(`^` + VariableComment + `(.+): (\d+) bytes of (LDS|scratch) at (?:address |s(\d\d?)\+)(\d+)\s*$`)

// scopeComment reads a line if it is one of those.
func (a *assembler) scopeComment(line string) {
	if names, ok := strings.CutPrefix(line, ParametersComment); ok {
		a.scope().Parameters = strings.Split(strings.TrimSpace(names), ", ")
	} else if m := variableComment.FindStringSubmatch(line); m != nil {
		number := func(digits string) uint64 {
			n, _ := strconv.ParseUint(digits, 10, 32) // 0 if there are none
			return n
		}
		r := Resident{Name: m[1], Space: ir.PrivateSpace, Base: isa.S0 + isa.Reg(number(m[4])), Offset: number(m[5]), Size: number(m[2])}
		if m[3] == "LDS" {
			r.Space = ir.LocalSpace
		}
		s := a.scope()
		s.Residents = append(s.Residents, r)
	}
}

// scope returns that of the function which has just ended.
func (a *assembler) scope() *Scope {
	p := a.program
	if n := len(p.Scopes); n == 0 || p.Scopes[n-1].Start != a.functionStart {
		p.Scopes = append(p.Scopes, Scope{Start: a.functionStart, End: Base + a.code.Size})
	}
	return &p.Scopes[len(p.Scopes)-1]
}
