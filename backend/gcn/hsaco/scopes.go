package hsaco

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
)

// The operations of DWARF in the locations that are read here.
const (
	opSwap, opXderef, opLit0 = 0x16, 0x18, 0x30
	opRegx, opFbreg          = 0x90, 0x91
	// firstSGPR is DWARF's number for s0, and s63 is the last that follows it.
	firstSGPR, numberedSGPRs = 32, 64
)

// scopeReader gathers what DWARF says of variables.
type scopeReader struct {
	*File
	data   *dwarf.Data
	scopes []object.Scope
	// local has the variables in LDS, by the symbol of the function that declares them. LLVM leaves out their addresses.
	local map[string][]object.Resident
}

// readScopes stops at what cannot be read, since findings can do without names.
func (f *File) readScopes() (scopes []object.Scope) {
	defer func() { _ = recover() }() // package dwarf is not hardened against damage
	data, _ := f.dwarf()
	if data == nil {
		return nil
	}
	r := &scopeReader{File: f, data: data, local: map[string][]object.Resident{}}
	for entries := data.Reader(); ; {
		entry, _ := entries.Next()
		if entry == nil {
			break
		} else if entry.Tag == dwarf.TagSubprogram && entry.Children {
			r.function(entry, entries)
		}
	}
	for i := range r.scopes {
		s := &r.scopes[i]
		if k := f.byEntry[s.Start]; k != nil {
			// Only a variable that fills the kernel's LDS must lie at address 0.
			size := uint64(k.Descriptor.Settings(f.Target.CPU)[object.GroupSegmentSize])
			s.Residents = append(s.Residents, slices.DeleteFunc(r.local[k.Name], func(v object.Resident) bool { return v.Size != size })...)
		}
	}
	return r.scopes
}

// function reads the children of a subprogram, with those of all that is inlined in it.
func (r *scopeReader) function(function *dwarf.Entry, entries *dwarf.Reader) {
	var scope object.Scope
	symbol := cmp.Or(r.text(function, dwarf.AttrLinkageName), r.text(function, dwarf.AttrName))
	symbol = strings.TrimPrefix(symbol, "__clang_ocl_kern_imp_") // which has the body of an OpenCL kernel
	base, hasBase := frameBase(function)
	for depth := 1; depth > 0; {
		entry, _ := entries.Next()
		if entry == nil {
			return
		}
		if entry.Tag == dwarf.TagFormalParameter && depth == 1 {
			scope.Parameters = append(scope.Parameters, r.text(entry, dwarf.AttrName))
		}
		if v, ok := r.resident(entry); ok && v.Space == ir.LocalSpace {
			r.local[symbol] = append(r.local[symbol], v)
		} else if ok {
			v.Base = base
			scope.Residents = append(scope.Residents, v)
		}
		if entry.Children {
			depth++
		} else if entry.Tag == 0 {
			depth--
		}
	}
	if ranges, _ := r.data.Ranges(function); len(ranges) == 1 {
		scope.Start, scope.End = r.origin()+ranges[0][0], r.origin()+ranges[0][1]
		if !hasBase && r.byEntry[scope.Start] == nil {
			scope.Residents = nil
		}
		r.scopes = append(r.scopes, scope)
	}
}

func frameBase(function *dwarf.Entry) (_ isa.Reg, ok bool) {
	code, _ := function.Val(dwarf.AttrFrameBase).([]byte)
	if len(code) != 2 || code[0] != opRegx || code[1]-firstSGPR >= numberedSGPRs {
		return 0, false
	}
	return isa.S0 + isa.Reg(code[1]-firstSGPR), true
}

// resident returns a variable that is in LDS or in the frame all its life.
func (r *scopeReader) resident(entry *dwarf.Entry) (v object.Resident, ok bool) {
	code, _ := entry.Val(dwarf.AttrLocation).([]byte)
	in := func(space ir.AddrSpace) []byte { return []byte{opLit0 + byte(space), opSwap, opXderef} }
	switch {
	case len(code) == 0:
		return v, false
	case code[0] == opFbreg:
		// The number is signed, and reads the same unless it is negative.
		offset, n := binary.Uvarint(code[1:])
		if n <= 0 || code[n]&0x40 != 0 || len(code) > 1+n && !bytes.Equal(code[1+n:], in(ir.PrivateSpace)) {
			return v, false
		}
		v.Space, v.Offset = ir.PrivateSpace, offset
	case entry.Tag == dwarf.TagVariable && bytes.HasSuffix(code, in(ir.LocalSpace)):
		v.Space = ir.LocalSpace
	default:
		return v, false
	}
	offset, _ := r.declared(entry, dwarf.AttrType).(dwarf.Offset)
	t, err := r.data.Type(offset)
	if err != nil || t.Size() <= 0 {
		return v, false
	}
	v.Name, v.Size = r.text(entry, dwarf.AttrName), uint64(t.Size())
	return v, v.Name != ""
}

// declared returns an attribute of an entry, or of the abstract one that it is an instance of.
func (r *scopeReader) declared(entry *dwarf.Entry, attr dwarf.Attr) any {
	origin, isInstance := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
	if value := entry.Val(attr); value != nil || !isInstance {
		return value
	}
	entries := r.data.Reader()
	entries.Seek(origin)
	if abstract, _ := entries.Next(); abstract != nil {
		return abstract.Val(attr)
	}
	return nil
}

func (r *scopeReader) text(entry *dwarf.Entry, attr dwarf.Attr) string {
	text, _ := r.declared(entry, attr).(string)
	return text
}
