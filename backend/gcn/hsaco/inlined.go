package hsaco

import (
	"cmp"
	"debug/dwarf"
	"slices"

	"wavestep/backend/gcn/object"
)

// inlinedRange is code that was inlined at a call.
type inlinedRange struct {
	start, end uint64
	call       *object.Location
}

// inlinedRanges returns those of a unit by their start, the outer before the inner. It stops at what cannot be read.
func (f *File) inlinedRanges(data *dwarf.Data, unit *dwarf.Entry, files []*dwarf.LineFile) (all []inlinedRange) {
	base, entries := f.origin(), data.Reader()
	entries.Seek(unit.Offset)
	for calls := []*object.Location{nil}; ; {
		entry, _ := entries.Next()
		if entry == nil {
			break
		}
		call := calls[len(calls)-1]
		if file, _ := entry.Val(dwarf.AttrCallFile).(int64); entry.Tag == dwarf.TagInlinedSubroutine && uint64(file) < uint64(len(files)) && files[file] != nil {
			line, _ := entry.Val(dwarf.AttrCallLine).(int64)
			column, _ := entry.Val(dwarf.AttrCallColumn).(int64)
			call = &object.Location{File: pathIn(unit, files[file]), Line: int(line), Column: int(column), Call: call}
			ranges, _ := data.Ranges(entry)
			for _, r := range ranges {
				all = append(all, inlinedRange{base + r[0], base + r[1], call})
			}
		}
		if entry.Children {
			calls = append(calls, call)
		} else if entry.Tag == 0 {
			calls = calls[:len(calls)-1]
		}
		if len(calls) <= 1 { // the unit has ended
			break
		}
	}
	slices.SortStableFunc(all, func(a, b inlinedRange) int { return cmp.Compare(a.start, b.start) })
	return all
}

// withCalls gives each row the innermost call that it was inlined at. Two calls of one function may
// follow each other within a row, which is then split.
func withCalls(rows lineTable, ranges []inlinedRange) (split lineTable) {
	if len(ranges) == 0 {
		return rows
	}
	slices.SortStableFunc(rows, byAddress)
	var edges []uint64
	for _, r := range ranges {
		edges = append(edges, r.start, r.end)
	}
	slices.Sort(edges)
	for _, row := range rows {
		for ; len(edges) > 0 && edges[0] <= row.address; edges = edges[1:] {
			if last := len(split) - 1; last >= 0 && split[last].address < edges[0] && edges[0] < row.address && split[last].source != nil {
				split = append(split, lineRow{address: edges[0], source: new(*split[last].source)})
			}
		}
		split = append(split, row)
	}
	var open []inlinedRange
	for _, row := range split {
		for ; len(ranges) > 0 && ranges[0].start <= row.address; ranges = ranges[1:] {
			open = append(open, ranges[0])
		}
		for len(open) > 0 && open[len(open)-1].end <= row.address {
			open = open[:len(open)-1]
		}
		if len(open) > 0 && row.source != nil {
			row.source.Call = open[len(open)-1].call
		}
	}
	return split
}
