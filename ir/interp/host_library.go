package interp

import (
	"fmt"
	"slices"

	"wavestep/ir"
)

// libraryCall decodes a call to a function that the module only declares, if the device library or
// the runtime would print with it. With Options.External, it is an effect like any other.
func (d *decoder) libraryCall(callee *ir.Global) (value, bool) {
	if own := d.module.Lookup(callee.Name); d.options.External || d.r600 || own == nil || own.Source != nil {
		return nil, false
	}
	t := d.inst.Site.FuncType
	// takes compares the widths of the result and the parameters. Zero stands for a pointer.
	takes := func(result int, params ...int) bool {
		matches := func(t *ir.Type, width int) bool {
			return width == 0 && t.IsPointer() && t.Space <= ir.Constant32Space || t.IsInt() && t.Bits == width
		}
		return (matches(t.Elem, result) || result < 0 && t.Elem == ir.Void) && slices.EqualFunc(t.Fields, params, matches)
	}
	switch name := callee.Name.Text; {
	case name == "printf" && takes(32, 0):
		return d.printf(), true
	case name == "__printf_alloc" && takes(0, 32) && d.layout.Bits(t.Elem) == 64:
		return d.allocateRecord(), true
	case name == "__ockl_printf_begin" && takes(64, 64), (name == "__ockl_fprintf_stdout_begin" || name == "__ockl_fprintf_stderr_begin") && takes(64):
		return value{d.compute(func(w *wave, _ int) cell { return cell{bits: w.message(descriptorBegins, make([]byte, 8))} })}, true
	case (name == "__ockl_printf_append_args" || name == "__ockl_fprintf_append_args") && takes(64, 64, 32, 64, 64, 64, 64, 64, 64, 64, 32):
		return d.appendWords(), true
	case (name == "__ockl_printf_append_string_n" || name == "__ockl_fprintf_append_string_n") && takes(64, 64, 0, 64, 32):
		return d.appendString(), true
	case name == "__assert_fail" && takes(-1, 0, 0, 32, 0):
		d.failAssertion()
		return nil, true
	}
	return nil, false
}

// text reads a string of C's, up to a limit. A null pointer gives none.
func (w *wave) text(lane int, pointer cell, space ir.AddrSpace, limit uint64) []byte {
	if pointer.bits == nullOf(space) || limit == 0 {
		return nil
	}
	o, at := w.reach(lane, pointer, &access{space: space, size: 1, align: 1})
	rest := o.Data[at:o.end(lane)]
	text := untilZero(rest[:min(uint64(len(rest)), limit)])
	w.run.chargeBytes(uint64(len(text)))
	w.reach(lane, pointer, &access{space: space, size: min(uint64(len(text))+1, limit), align: 1})
	return text
}

// textArg returns how a lane reads the string that an argument points to.
func (d *decoder) textArg(index int) func(w *wave, lane int, limit uint64) []byte {
	pointer, space := d.arg(index)[0], d.inst.Arg(index).Type().Space
	d.checkSpace(space)
	return func(w *wave, lane int, limit uint64) []byte { return w.text(lane, w.at(pointer)[lane], space, limit) }
}

// printf decodes OpenCL's, before LLVM lowers it.
func (d *decoder) printf() value {
	type argument struct {
		columns value
		slots   []slot
		size    int64
		text    func(w *wave, lane int, limit uint64) []byte
	}
	format, args := d.textArg(0), make([]argument, d.inst.Site.NumArgs-1)
	for i := range args {
		t := d.inst.Arg(i + 1).Type()
		args[i].columns, args[i].slots = d.toSlots(d.arg(i+1), t)
		args[i].size = d.layout.Size(t)
		if t.IsPointer() {
			args[i].text = d.textArg(i + 1)
		}
	}
	return value{d.compute(func(w *wave, lane int) cell {
		rest := args
		w.run.host.print(sprintf(string(format(w, lane, maxOutput)), func(isString bool) ([]byte, bool) {
			if len(rest) == 0 || isString && rest[0].text == nil {
				return nil, false
			}
			arg := rest[0]
			rest = rest[1:]
			if isString {
				return arg.text(w, lane, maxOutput), true
			}
			content := Bytes{Data: make([]byte, arg.size)}
			for i, s := range arg.slots {
				content.store(s.offset, s.width, w.at(arg.columns[i])[lane])
			}
			return content.Data, true
		}))
		return cell{}
	})}
}

func (d *decoder) allocateRecord() value {
	size := d.arg(0)[0]
	return value{d.compute(func(w *wave, lane int) cell {
		o := w.run.host.records
		if o == nil {
			panic(unsupported("@__printf_alloc in a module without llvm.printf.fmts"))
		}
		used := uint64(le.Uint32(o.Data[recordsUsed:]))
		end := used + w.decide(lane, w.at(size)[lane], "the size")
		if end > maxOutput {
			panic(tooMuchOutput())
		}
		le.PutUint32(o.Data[recordsUsed:], uint32(end))
		return advance(o.pointer(placed), cell{bits: recordsStart + used}, 64)
	})}
}

// appendPart decodes a call whose first argument is a descriptor, and whose last says if the message ends.
func (d *decoder) appendPart(part func(w *wave, lane int) []byte) value {
	descriptor, ends := d.arg(0)[0], d.arg(len(d.inst.Site.FuncType.Fields) - 1)[0]
	return value{d.compute(func(w *wave, lane int) cell {
		flags := descriptorEnds * bit(w.decide(lane, w.at(ends)[lane], "the end of the message") != 0)
		return cell{bits: w.message(w.decide(lane, w.at(descriptor)[lane], "the message")|flags, part(w, lane))}
	})}
}

func (d *decoder) appendWords() value {
	count := d.arg(1)[0]
	var words value
	for i := range 7 {
		words = append(words, d.arg(2+i)...)
	}
	return d.appendPart(func(w *wave, lane int) (part []byte) {
		for _, word := range words[:min(w.decide(lane, w.at(count)[lane], "the number of arguments"), 7)] {
			part = le.AppendUint64(part, w.at(word)[lane].bits)
		}
		return part
	})
}

func (d *decoder) appendString() value {
	text, length := d.textArg(1), d.arg(2)[0]
	return d.appendPart(func(w *wave, lane int) []byte {
		content := text(w, lane, w.decide(lane, w.at(length)[lane], "the length"))
		return slices.Concat(content, make([]byte, 8-len(content)%8))
	})
}

func (d *decoder) failAssertion() {
	assertion, file, line, function := d.textArg(0), d.textArg(1), d.arg(2)[0], d.textArg(3)
	d.emit(func(w *wave) {
		lane := w.active[0]
		w.run.host.print(fmt.Sprintf("%s:%d: %s: the assertion `%s` fails\n",
			file(w, lane, maxOutput), w.at(line)[lane].bits, function(w, lane, maxOutput), assertion(w, lane, maxOutput)))
		panic(w.undefined(lane, "an assertion fails"))
	})
}
