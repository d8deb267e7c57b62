package scan

import (
	"slices"
	"strconv"
	"strings"
)

// maxExprDepth bounds the nesting of an expression.
const maxExprDepth = 200

// binaryOps lists the operators with the GNU assembler's precedence, in which
// bitwise operators bind tighter than addition. A longer spelling comes first.
var binaryOps = [...]struct {
	text       string
	precedence int
	apply      func(a, b int64) int64
}{
	{"||", 1, func(a, b int64) int64 { return truth(a != 0 || b != 0) }},
	{"&&", 2, func(a, b int64) int64 { return truth(a != 0 && b != 0) }},
	{"<<", 6, func(a, b int64) int64 { return a << uint64(b) }},
	{">>", 6, func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) }},
	{"==", 3, func(a, b int64) int64 { return -truth(a == b) }},
	{"!=", 3, func(a, b int64) int64 { return -truth(a != b) }},
	{"<=", 3, func(a, b int64) int64 { return -truth(a <= b) }},
	{">=", 3, func(a, b int64) int64 { return -truth(a >= b) }},
	{"<", 3, func(a, b int64) int64 { return -truth(a < b) }},
	{">", 3, func(a, b int64) int64 { return -truth(a > b) }},
	{"+", 4, func(a, b int64) int64 { return a + b }},
	{"-", 4, func(a, b int64) int64 { return a - b }},
	{"|", 5, func(a, b int64) int64 { return a | b }},
	{"^", 5, func(a, b int64) int64 { return a ^ b }},
	{"&", 5, func(a, b int64) int64 { return a & b }},
	{"*", 6, func(a, b int64) int64 { return a * b }},
	{"/", 6, func(a, b int64) int64 { return a / b }},
	{"%", 6, func(a, b int64) int64 { return a % b }},
}

// Expr reads an integer expression and returns its value.
func (s *Scanner) Expr() int64 { return s.binary(1) }

func (s *Scanner) binary(precedence int) int64 {
	value := s.Unary()
	for !s.AtEnd() {
		start, i := s.pos, 0
		for i < len(binaryOps) && !strings.HasPrefix(s.text[start:], binaryOps[i].text) {
			i++
		}
		if i == len(binaryOps) || binaryOps[i].precedence < precedence {
			break
		}
		op := &binaryOps[i]
		s.pos += len(op.text)
		right := s.binary(op.precedence + 1)
		if right == 0 && (op.text == "/" || op.text == "%") {
			s.Failf(start, "division by zero")
			break
		}
		value = op.apply(value, right)
	}
	return value
}

// Unary reads an expression up to its first binary operator.
func (s *Scanner) Unary() int64 {
	start := s.Offset()
	s.depth++
	defer func() { s.depth-- }()
	switch word := s.PeekWord(); {
	case s.depth > maxExprDepth:
		s.Failf(start, "the expression is nested more than %d deep", maxExprDepth)
	case word != "" && isDigit(word[0]):
		s.pos += len(word)
		n, err := strconv.ParseUint(word, 0, 64)
		if err != nil {
			s.Failf(start, "%.30q is not a 64-bit integer", word)
		}
		return int64(n)
	case word != "" || strings.HasPrefix(s.Rest(), `"`):
		return s.named()
	case s.Accept("-"):
		return -s.Unary()
	case s.Accept("+"):
		return s.Unary()
	case s.Accept("~"):
		return ^s.Unary()
	case s.Accept("!"):
		return truth(s.Unary() == 0)
	case s.Accept("("):
		value := s.Expr()
		s.Expect(")")
		return value
	default:
		s.Failf(start, "expected a number")
	}
	return 0
}

// named reads a symbol, or a call of one of the functions that llc uses for resource counts.
func (s *Scanner) named() int64 {
	start := s.Offset()
	name := s.Name()
	if s.Accept("(") {
		args := []int64{s.Expr()}
		for s.Accept(",") {
			args = append(args, s.Expr())
		}
		s.Expect(")")
		value, ok := s.call(name, args)
		if !ok {
			s.Failf(start, "cannot evaluate %s with %d arguments", name, len(args))
		}
		return value
	}
	if s.Resolve == nil {
		s.Failf(start, "expected a number, found %.30q", name)
		return 0
	}
	value, err := s.Resolve(name)
	if err != nil {
		s.Failf(start, "%v", err)
	}
	return value
}

func (s *Scanner) call(name string, args []int64) (value int64, ok bool) {
	switch {
	case name == "max":
		return slices.Max(args), true
	case name == "or":
		for _, a := range args {
			value |= a
		}
		return value, true
	case name == "alignto" && len(args) == 2 && args[1] > 0:
		return (args[0] + args[1] - 1) / args[1] * args[1], true
	case s.Call != nil:
		return s.Call(name, args)
	}
	return 0, false
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
