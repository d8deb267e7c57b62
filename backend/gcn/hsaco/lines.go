package hsaco

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"wavestep/backend/gcn/object"
)

// maxDebugSection bounds a section of DWARF after decompression.
const maxDebugSection = 1 << 30

// lineTable is in order of address. Each row holds until the next.
type lineTable []lineRow

type lineRow struct {
	address uint64
	source  *object.Location // nil between sequences, and for code from no line
	ends    bool
}

// mark gives each of some instructions, which are in order, its place in the source.
func (t lineTable) mark(code []object.Inst) {
	for i := range code {
		next, _ := slices.BinarySearchFunc(t, code[i].Address+1, func(row lineRow, address uint64) int { return cmp.Compare(row.address, address) })
		if next > 0 {
			code[i].Source = t[next-1].source
		}
	}
}

// LineFault says why the file's line table cannot be read. Its programs then have no source lines.
func (f *File) LineFault() error {
	if _, err := f.lines(); err != nil {
		return fmt.Errorf("the line table cannot be read: %w", err)
	}
	return nil
}

func (f *File) readLines() (table lineTable, err error) {
	defer func() { // package dwarf is not hardened against damage
		if fault := recover(); fault != nil {
			table, err = nil, fmt.Errorf("%v", fault)
		}
	}()
	data, err := f.dwarf()
	if data == nil {
		return nil, err
	}
	seen := map[int64]bool{}
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if unit == nil && table == nil {
			return nil, err
		} else if unit == nil { // a later entry that cannot be read does not spoil the lines
			break
		}
		if program, ok := unit.Val(dwarf.AttrStmtList).(int64); ok && !seen[program] {
			seen[program] = true
			if table, err = f.appendLines(table, data, unit); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(table, byAddress)
	return table, nil
}

// byAddress puts the end of a sequence before the start of the next.
func byAddress(a, b lineRow) int {
	if a.address != b.address || a.ends == b.ends {
		return cmp.Compare(a.address, b.address)
	} else if a.ends {
		return -1
	}
	return 1
}

func (f *File) appendLines(table lineTable, data *dwarf.Data, unit *dwarf.Entry) (lineTable, error) {
	lines, err := data.LineReader(unit)
	if lines == nil {
		return table, err
	}
	first, paths := len(table), map[*dwarf.LineFile]string{}
	for starts, discarded := true, false; ; {
		var entry dwarf.LineEntry
		if err := lines.Next(&entry); errors.Is(err, io.EOF) {
			return append(table[:first], withCalls(table[first:], f.inlinedRanges(data, unit, lines.Files()))...), nil
		} else if err != nil {
			return nil, err
		}
		row := lineRow{address: f.origin() + entry.Address, ends: entry.EndSequence}
		if starts { // the linker leaves the lines of a function that it drops at address 0
			code := f.sectionAt(row.address)
			discarded = code == nil || !code.isCode()
		}
		starts = entry.EndSequence
		if !entry.EndSequence && entry.Line > 0 && entry.File != nil {
			if paths[entry.File] == "" {
				paths[entry.File] = pathIn(unit, entry.File)
			}
			row.source = &object.Location{File: paths[entry.File], Line: entry.Line, Column: entry.Column}
		}
		if !discarded {
			table = append(table, row)
		}
	}
}

// origin is what DWARF's addresses count from. Those of a relocatable file have been linked.
func (f *File) origin() uint64 {
	if f.relocatable {
		return 0
	}
	return object.Base
}

// pathIn mends what package dwarf does with version 5: it puts the compilation's
// directory before an absolute name, and not before a relative directory.
func pathIn(unit *dwarf.Entry, file *dwarf.LineFile) string {
	directory, _ := unit.Val(dwarf.AttrCompDir).(string)
	switch main, _ := unit.Val(dwarf.AttrName).(string); {
	case path.IsAbs(main) && file.Name == path.Join(directory, main):
		return main
	case !path.IsAbs(file.Name) && path.IsAbs(directory):
		return path.Join(directory, file.Name)
	}
	return file.Name
}

// dwarf returns nil if the file has no line table.
func (f *File) dwarf() (*dwarf.Data, error) {
	var failure error
	read := func(name string) []byte {
		data, err := f.debugSection(name)
		failure = cmp.Or(failure, err)
		return data
	}
	lines := read(".debug_line")
	if lines == nil {
		return nil, failure
	}
	data, err := dwarf.New(read(".debug_abbrev"), nil, nil, read(".debug_info"), lines, nil, read(".debug_ranges"), read(".debug_str"))
	if err != nil {
		return nil, cmp.Or(failure, err)
	}
	// Until it has found a unit's base, package dwarf takes the header of the first table for offsets.
	offsets := read(".debug_str_offsets")
	clear(offsets[:min(len(offsets), 8)])
	failure = cmp.Or(data.AddSection(".debug_str_offsets", offsets), failure)
	for _, name := range []string{".debug_addr", ".debug_line_str", ".debug_rnglists"} {
		failure = cmp.Or(data.AddSection(name, read(name)), failure)
	}
	if failure != nil {
		return nil, failure
	}
	return data, nil
}

func (f *File) debugSection(name string) ([]byte, error) {
	index := slices.IndexFunc(f.sections, func(s *section) bool { return s.Name == name && s.Type == elf.SHT_PROGBITS })
	if index < 0 {
		return nil, nil
	}
	if f.sections[index].Size > maxDebugSection {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxDebugSection>>20)
	}
	data, err := f.sections[index].Data()
	if err != nil || !f.relocatable {
		return data, err
	}
	l, err := f.relocate(func(table *section) (uint64, bool) { return 0, int(table.Info) == index })
	if err != nil {
		return nil, err
	}
	apply(l.patches, 0, data)
	return data, nil
}
