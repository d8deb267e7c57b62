package verify

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir"
)

// stringRule is what the value of a string attribute must be.
type stringRule struct {
	fits func(string) bool
	want string
}

func oneOf(values ...string) stringRule {
	return stringRule{func(value string) bool { return slices.Contains(values, value) }, fmt.Sprintf("one of %q", values)}
}

func isUnsigned(value string) bool {
	_, err := strconv.ParseUint(value, 10, 32)
	return err == nil
}

func isDenormalMode(value string) bool {
	modes := []string{"", "ieee", "preserve-sign", "positive-zero", "dynamic"}
	output, input, _ := strings.Cut(value, ",")
	return slices.Contains(modes, output) && slices.Contains(modes, input)
}

var stringRules = func() map[ir.AttrKey]stringRule {
	table := map[ir.AttrKey]stringRule{}
	for keys, rule := range map[string]stringRule{
		`less-precise-fpmad no-infs-fp-math no-inline-line-tables no-jump-tables no-nans-fp-math no-signed-zeros-fp-math
		profile-sample-accurate use-sample-profile`: oneOf("true", "false", ""),
		"branch-target-enforcement branch-protection-pauth-lr guarded-control-stack": oneOf("true", "false", ""),
		"denormal-fp-math denormal-fp-math-f32":                                      {isDenormalMode, "ieee, preserve-sign, positive-zero or dynamic, or two of them with a comma between"},
		"patchable-function-entry patchable-function-prefix warn-stack-size":         {isUnsigned, "a number below 2^32"},
		"alloc-variant-zeroed patchable-function-entry-section":                      {func(value string) bool { return value != "" }, "a name"},
		"frame-pointer":           oneOf("all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"),
		"sign-return-address":     oneOf("all", "non-leaf", "none"),
		"sign-return-address-key": oneOf("a_key", "b_key"),
	} {
		for key := range strings.FieldsSeq(keys) {
			table[ir.AttrKey(key)] = rule
		}
	}
	return table
}()

// companions gives, for an attribute, another that must stand beside it.
var companions = [...]struct {
	of     ir.Attr
	needed ir.AttrKey
}{{ir.Attr{Key: "optnone"}, "noinline"}, {ir.Attr{Key: "sign-return-address-key", Quoted: true}, "sign-return-address"}}

func (s signature) checkFunctionAttrs() error {
	for a := range s.Attrs.All() {
		if err := s.checkFunctionAttr(a); err != nil {
			return err
		}
	}
	return nil
}

func (s signature) checkFunctionAttr(a ir.Attr) error {
	for _, c := range &companions {
		if a.Key == c.of.Key && a.Quoted == c.of.Quoted && !s.Attrs.Has(c.needed) {
			return fmt.Errorf("the attribute %s needs %s beside it", a.Key, c.needed)
		}
	}
	if a.Quoted {
		if rule, ok := stringRules[a.Key]; ok && !rule.fits(a.Value) {
			return fmt.Errorf("the attribute %q must be %s, not %q", a.Key, rule.want, a.Value)
		}
		return nil
	}
	switch a.Key {
	case "allocsize":
		return s.checkAllocSize(numbersIn(a.Value))
	case "allockind":
		return checkAllocKind(strings.Split(strings.Trim(a.Value, `"`), ","))
	case "vscale_range":
		return checkScaleRange(numbersIn(a.Value))
	}
	return checkRivals(a, s.Attrs)
}

// numbersIn reads a list that the parser has found to be one of numbers.
func numbersIn(list string) (numbers []int) {
	for word := range strings.SplitSeq(list, ",") {
		n, _ := strconv.Atoi(strings.TrimSpace(word))
		numbers = append(numbers, n)
	}
	return numbers
}

func (s signature) checkAllocSize(indexes []int) error {
	for _, index := range indexes {
		if index >= len(s.typ.Fields) || !s.typ.Fields[index].IsInt() {
			return fmt.Errorf("allocsize must name integer parameters, counted from 0, and %d is none", index)
		}
	}
	return require(len(indexes) == 1 || indexes[0] != indexes[1], "allocsize cannot name one parameter twice")
}

func checkAllocKind(words []string) error {
	count := func(wanted ...string) int {
		return len(slices.DeleteFunc(wanted, func(word string) bool { return !slices.Contains(words, word) }))
	}
	return cmp.Or(require(count("alloc", "realloc", "free") == 1, "allockind needs exactly one of alloc, realloc and free"),
		require(count("free") == 0 || count("uninitialized", "zeroed", "aligned") == 0, "allockind cannot say how freed memory is filled or aligned"),
		require(count("uninitialized", "zeroed") < 2, "allockind cannot be both uninitialized and zeroed"))
}

func checkScaleRange(bounds []int) error {
	low, high := bounds[0], bounds[len(bounds)-1]
	return require(isPowerOfTwo(uint64(low)) && (high == 0 || high >= low && isPowerOfTwo(uint64(high))),
		"vscale_range needs a power of two, and then 0 or a power of two that is no smaller")
}

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }
