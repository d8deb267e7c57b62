package verify

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"wavestep/ir"
	"wavestep/ir/lazy"
)

// constraintRole is what one constraint of inline assembly describes.
type constraintRole uint8

const (
	asmOutput constraintRole = iota
	asmInput
	asmLabel
	asmClobber
)

type constraint struct {
	role     constraintRole
	indirect bool
	tied     bool // an output that some input shares
}

// takesArgument reports whether the call has an argument for the constraint.
func (c constraint) takesArgument() bool {
	return c.role == asmInput || c.role == asmOutput && c.indirect
}

// A constraint is a role, modifiers and codes. A code is a register in braces, a number, or any other character.
var (
	constraintSyntax = lazy.MustCompile(`(?s)^(~|=|!|)(\*?)([&%]*)([^&%#*].*)$`)
	constraintCodes  = lazy.MustCompile(`\{[^}]*\}|\d+|\^..|@\d|.`)
	constraintRoles  = map[string]constraintRole{"=": asmOutput, "": asmInput, "!": asmLabel, "~": asmClobber}
)

// readConstraint appends one constraint to those before it, and reports whether it is well formed.
func readConstraint(list []constraint, text string) ([]constraint, bool) {
	parts := constraintSyntax.FindStringSubmatch(text)
	if parts == nil || parts[1] == "" && strings.ContainsAny(text[:1], "~=!") {
		return nil, false
	}
	c, modifiers, codes := constraint{role: constraintRoles[parts[1]], indirect: parts[2] != ""}, parts[3], parts[4]
	if strings.Count(modifiers, "&") > 1 || strings.Count(modifiers, "%") > 1 || strings.Contains(modifiers, "&") && c.role != asmOutput ||
		c.role == asmClobber && text[1] != '{' {
		return nil, false
	}
	for _, code := range constraintCodes.FindAllString(codes, -1) {
		shared, err := strconv.Atoi(code)
		switch {
		case code == "{":
			return nil, false
		case err != nil:
		case c.role != asmInput || shared >= len(list) || list[shared].role != asmOutput || list[shared].tied:
			return nil, false
		default:
			list[shared].tied = !strings.Contains(codes, "|")
		}
	}
	return append(list, c), true
}

func readConstraints(text string) (list []constraint, err error) {
	if text == "" {
		return nil, nil
	}
	var inputs, labels, clobbers bool
	for word := range strings.SplitSeq(text, ",") {
		var ok bool
		if list, ok = readConstraint(list, word); !ok {
			return nil, fmt.Errorf("the constraint %q is malformed", word)
		}
		role := list[len(list)-1].role
		if role == asmOutput && (inputs || labels) || role != asmClobber && clobbers {
			return nil, fmt.Errorf("the constraint %q is out of order: outputs come first, and clobbers last", word)
		}
		inputs, labels, clobbers = inputs || role == asmInput, labels || role == asmLabel, clobbers || role == asmClobber
	}
	return list, nil
}

// checkAsm holds the constraints of inline assembly against the call.
func checkAsm(call *ir.Inst, asm *ir.InlineAsm) error {
	list, err := readConstraints(asm.Constraints)
	if err != nil {
		return err
	}
	var results, labels int
	var args []constraint
	for _, c := range list {
		switch {
		case c.takesArgument():
			args = append(args, c)
		case c.role == asmOutput:
			results++
		case c.role == asmLabel:
			labels++
		}
	}
	t, targets := call.Site.FuncType, 0
	if call.Op == ir.CallBr {
		targets = call.NumOperands() - callOperands(call.Site) - 1
	}
	switch isStruct := t.Elem.Kind == ir.StructKind; {
	case t.Variadic:
		return errors.New("inline assembly cannot take '...'")
	case results == 0 && t.Elem != ir.Void, results == 1 && isStruct, results > 1 && len(t.Elem.Fields) != results:
		return fmt.Errorf("the constraints have %d outputs, which do not fit the result %v", results, t.Elem)
	case len(args) != len(t.Fields):
		return fmt.Errorf("the constraints take %d arguments, but the call has %d", len(args), len(t.Fields))
	case labels != targets:
		return fmt.Errorf("the constraints have %d labels, but the %v has %d indirect targets", labels, call.Op, targets)
	case call.Op == ir.CallBr && asm.Unwind:
		return errors.New("inline assembly in a callbr cannot unwind")
	}
	for index, c := range args {
		if c.indirect != has(call.Site.Param(index), "elementtype") {
			return fmt.Errorf("argument %d must be a pointer with elementtype exactly if its constraint has a '*'", index+1)
		}
	}
	return nil
}
