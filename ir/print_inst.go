package ir

// Text returns the instruction on one line, with unnamed values under their lasting numbers.
func (i *Inst) Text() string { return string(i.AppendFull(make([]byte, 0, 128))) }

// Brief is Text without attributes and metadata.
func (i *Inst) Brief() string { return string(i.AppendBrief(make([]byte, 0, 128))) }

// AppendFull appends what Text returns.
func (i *Inst) AppendFull(out []byte) []byte { return i.oneLine(printer{out: out}) }

// AppendBrief appends what Brief returns.
func (i *Inst) AppendBrief(out []byte) []byte { return i.oneLine(printer{out: out, brief: true}) }

func (i *Inst) oneLine(p printer) []byte {
	p.inst(i)
	return p.out
}

// wrap continues an instruction on a new line in a whole function, and after a space elsewhere.
func (p *printer) wrap(indent int) {
	if p.numbers == nil {
		p.text(" ")
		return
	}
	p.text("\n", "          "[:indent])
}

const tailFlags = Tail | MustTail | NoTail

func (p *printer) inst(i *Inst) {
	if i.typ != Void {
		p.value(i)
		p.text(" = ")
	}
	if tail := i.Flags & tailFlags; tail != 0 {
		p.text(tail.String(), " ")
	}
	p.text(i.Op.String())
	p.wordIf((i.Op == Load || i.Op == Store) && i.Ordering != NotAtomic, "atomic")
	if flags := i.Flags &^ (tailFlags | Cleanup); flags != 0 {
		p.word(flags.String())
	}
	switch {
	case i.Op.IsCall():
		p.call(i)
	case i.Op.IsPad() || i.Op == CatchRet || i.Op == CleanupRet:
		p.exceptionOperands(i)
	case i.Op.IsTerminator():
		p.branchOperands(i)
	case i.Op == Alloca || i.Op == Fence || i.Address() != nil:
		p.memoryOperands(i)
	default:
		p.valueOperands(i)
	}
	p.attachments(", ", i.Meta)
}

// operands writes those from one index up to another, with their types.
func (p *printer) operands(i *Inst, from, to int) {
	for k := from; k < to; k++ {
		p.comma(k - from)
		p.typed(i.Operand(k))
	}
}

func (p *printer) bracketed(i *Inst, from, to int) {
	p.text(" [")
	p.operands(i, from, to)
	p.text("]")
}

func (p *printer) valueOperands(i *Inst) {
	p.text(" ")
	switch {
	case i.Op == Phi:
		p.text(i.typ.text, " ")
		for k, pred := range i.Incoming() {
			p.comma(k)
			p.text("[ ")
			p.value(i.Operand(k))
			p.text(", ")
			p.value(pred)
			p.text(" ]")
		}
		return
	case i.Op == ICmp || i.Op == FCmp:
		p.text(i.Pred.String(), " ")
		fallthrough
	case i.Op.IsBinary():
		p.typed(i.Operand(0))
		p.text(", ")
		p.value(i.Operand(1))
		return
	case i.Op == GetElementPtr:
		p.text(i.ElemType.text, ", ")
	}
	p.operands(i, 0, i.NumOperands())
	for _, index := range i.Indices {
		p.text(", ")
		p.number(int64(index))
	}
	if i.Op.IsCast() {
		p.text(" to ", i.typ.text)
	} else if i.Op == VAArg {
		p.text(", ", i.typ.text)
	}
}

func (p *printer) memoryOperands(i *Inst) {
	switch i.Op {
	case Alloca:
		p.word(i.ElemType.text)
		if i.NumOperands() > 0 {
			p.text(",")
		}
	case Load:
		p.text(" ", i.typ.text, ",")
	case AtomicRMW:
		p.word(i.RMW.String())
	}
	if i.NumOperands() > 0 {
		p.text(" ")
		p.operands(i, 0, i.NumOperands())
	}
	if i.Scope != "" {
		p.text(" syncscope(")
		p.quoted(i.Scope)
		p.text(")")
	}
	p.word(i.Ordering.String())
	p.word(i.Failure.String())
	if !i.OpenAlign {
		p.align(", ", i.Align)
	}
	if i.Op == Alloca {
		p.space(", ", i.typ.Space)
	}
}

func (p *printer) align(separator string, align int64) {
	if align != 0 {
		p.text(separator, "align ")
		p.number(align)
	}
}

func (p *printer) space(separator string, space AddrSpace) {
	if space != FlatSpace {
		p.text(separator, "addrspace(")
		p.number(int64(space))
		p.text(")")
	}
}

func (p *printer) branchOperands(i *Inst) {
	if i.NumOperands() == 0 {
		p.wordIf(i.Op == Ret, "void")
		return
	}
	p.text(" ")
	switch i.Op {
	case Switch:
		p.operands(i, 0, 2)
		p.text(" [")
		for k := 2; k < i.NumOperands(); k += 2 {
			p.wrap(4)
			p.operands(i, k, k+2)
		}
		p.wrap(2)
		p.text("]")
	case IndirectBr:
		p.typed(i.Operand(0))
		p.text(",")
		p.bracketed(i, 1, i.NumOperands())
	default:
		p.operands(i, 0, i.NumOperands())
	}
}

func (p *printer) call(i *Inst) {
	site := i.Site
	p.word(string(site.Conv))
	p.attrs(site.ResultAttrs, false)
	p.space(" ", i.Operand(0).Type().Space)
	if site.FuncType.Variadic {
		p.word(site.FuncType.text)
	} else {
		p.word(i.typ.text)
	}
	p.text(" ")
	p.value(i.Operand(0))
	p.text("(")
	for k := range site.NumArgs {
		p.comma(k)
		p.text(i.Arg(k).Type().text)
		p.attrs(site.Param(k), false)
		p.text(" ")
		p.value(i.Arg(k))
	}
	if site.FuncType.Variadic && i.Flags.Has(MustTail) {
		p.comma(site.NumArgs)
		p.text("...")
	}
	p.text(")")
	p.attrs(site.Attrs, false)
	next := p.bundles(i)
	if i.Op == Call {
		return
	}
	p.wrap(10)
	p.text("to ")
	p.typed(i.Operand(next))
	if i.Op == Invoke {
		p.text(" unwind ")
		p.typed(i.Operand(next + 1))
	} else {
		p.bracketed(i, next+1, i.NumOperands())
	}
}

// bundles writes a call's operand bundles, and returns the index of the operand after them.
func (p *printer) bundles(i *Inst) int {
	next := 1 + i.Site.NumArgs
	if len(i.Site.Bundles) == 0 {
		return next
	}
	p.text(" [ ")
	for k, bundle := range i.Site.Bundles {
		p.comma(k)
		p.quoted(bundle.Tag)
		p.text("(")
		p.operands(i, next, next+bundle.Operands)
		p.text(")")
		next += bundle.Operands
	}
	p.text(" ]")
	return next
}

func (p *printer) exceptionOperands(i *Inst) {
	if i.Op == LandingPad {
		p.landingPad(i)
		return
	}
	if i.Op.IsPad() {
		p.text(" within ")
	} else {
		p.text(" from ")
	}
	p.value(i.Operand(0))
	end := i.NumOperands()
	unwinds := i.Flags.Has(UnwindsToBlock) || i.Op == CleanupRet && end > 1
	if unwinds {
		end--
	}
	if i.Op == CatchRet {
		p.text(" to ")
		p.typed(i.Operand(1))
	} else if i.Op != CleanupRet {
		p.bracketed(i, 1, end)
	}
	if unwinds {
		p.text(" unwind ")
		p.typed(i.Operand(end))
	} else if i.Op == CatchSwitch || i.Op == CleanupRet {
		p.text(" unwind to caller")
	}
}

func (p *printer) landingPad(i *Inst) {
	p.word(i.typ.text)
	if i.Flags.Has(Cleanup) {
		p.wrap(10)
		p.text("cleanup")
	}
	for _, clause := range i.Operands() {
		p.wrap(10)
		if clause.Type().Kind == ArrayKind {
			p.text("filter ")
		} else {
			p.text("catch ")
		}
		p.typed(clause)
	}
}
