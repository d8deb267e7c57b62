package ir

import (
	"slices"

	"wavestep/ir/trace"
)

// RecordKind is the name of a debug record, without its "#": "dbg_value".
type RecordKind string

// DebugRecord is a line such as #dbg_value(i32 %x, !1, !DIExpression(), !2). It
// stands before an instruction, and does not count as a use of its values.
type DebugRecord struct {
	Kind RecordKind
	args []Metadata
}

// Args returns what stands in the record's parentheses.
func (r *DebugRecord) Args() []Metadata { return r.args }

// Records returns the debug records that stand just before the instruction.
func (i *Inst) Records() []*DebugRecord {
	if i.rare == 0 {
		return nil
	}
	return i.rareParts().records
}

// AddRecord puts a debug record just before the instruction, after any others.
func (i *Inst) AddRecord(kind RecordKind, args []Metadata) {
	record := &DebugRecord{Kind: kind}
	trace.Set(i.unit.rec, &i.rareParts().records, append(slices.Clip(i.Records()), record))
	i.unit.setRecordArgs(record, args)
}

// RecordsOf returns the debug records that mention a value.
func (f *Function) RecordsOf(v Local) []*DebugRecord { return f.unit.recordsOf(v) }

// SetRecordArgs replaces the arguments of a debug record.
func (f *Function) SetRecordArgs(record *DebugRecord, args []Metadata) {
	f.unit.setRecordArgs(record, args)
}

func (u *unit) recordsOf(v Local) []*DebugRecord {
	var found []*DebugRecord
	for _, record := range u.mentions[v.ID()] {
		mentioned := false
		record.MapValues(func(w Value) Value { mentioned = mentioned || w == v; return w })
		if mentioned {
			found = append(found, record)
		}
	}
	return found
}

func (u *unit) setRecordArgs(record *DebugRecord, args []Metadata) {
	trace.Set(u.rec, &record.args, args)
	record.MapValues(func(v Value) Value {
		if l, ok := v.(Local); ok {
			if known := u.mentions[l.ID()]; len(known) == 0 || known[len(known)-1] != record {
				u.mentions[l.ID()] = append(known, record)
			}
		}
		return v
	})
}

// MapValues returns the record's arguments, each put through [MapValues].
func (r *DebugRecord) MapValues(change func(Value) Value) []Metadata {
	args := make([]Metadata, len(r.args))
	for i, arg := range r.args {
		args[i] = MapValues(arg, change)
	}
	return args
}

// MapValues returns md with each value, also within a DIArgList, replaced by what change makes of it.
func MapValues(md Metadata, change func(Value) Value) Metadata {
	switch md := md.(type) {
	case MDValue:
		return MDValue{change(md.Value)}
	case *Node:
		if md.Class == "DIArgList" {
			list := *md
			list.Fields = make([]Field, len(md.Fields))
			for i, f := range md.Fields {
				list.Fields[i].Value = MapValues(f.Value, change)
			}
			return &list
		}
	}
	return md
}

// redirectRecords makes the debug records that mention old mention with instead.
func (u *unit) redirectRecords(old Local, with Value) {
	for _, record := range u.recordsOf(old) {
		u.setRecordArgs(record, record.MapValues(func(v Value) Value {
			if v == old {
				return with
			}
			return v
		}))
	}
}

// handRecords moves the records before one instruction to the front of another's.
func handRecords(from, to *Inst) {
	if to != nil && len(from.Records()) > 0 {
		trace.Set(from.unit.rec, &to.rareParts().records, slices.Concat(from.Records(), to.Records()))
		trace.Set(from.unit.rec, &from.rareParts().records, nil)
	}
}
