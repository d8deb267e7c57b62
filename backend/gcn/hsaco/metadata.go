package hsaco

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"wavestep/backend/gcn/object"
)

// metadata is the notes of a file, with each kernel's entry still packed.
type metadata struct {
	object.Metadata
	entries map[string]msgpack.RawMessage // by kernel
}

const (
	noteOwner    = "AMDGPU\x00"
	noteMetadata = 32
)

func (f *File) readMetadata() (*metadata, error) {
	m := &metadata{entries: map[string]msgpack.RawMessage{}}
	for _, s := range f.sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		notes, err := f.stored(s, 0, s.FileSize)
		if err != nil {
			return nil, err
		}
		const headerSize = 12
		for len(notes) >= headerSize {
			ownerSize, size, kind := uint64(le.Uint32(notes)), uint64(le.Uint32(notes[4:])), le.Uint32(notes[8:])
			start := headerSize + alignUp(ownerSize, 4)
			if start+size > uint64(len(notes)) {
				return nil, malformed("a note does not fit in the section %q", s.Name)
			}
			if kind == noteMetadata && string(notes[headerSize:][:ownerSize]) == noteOwner {
				if err := m.add(notes[start:][:size]); err != nil {
					return nil, malformed("in the metadata: %v", err)
				}
			}
			notes = notes[min(start+alignUp(size, 4), uint64(len(notes))):]
		}
	}
	return m, nil
}

// add reads one note. A file that was linked from several has several.
func (m *metadata) add(note []byte) error {
	if err := checkShape(msgpack.NewDecoder(bytes.NewReader(note)), 0); err != nil {
		return err
	}
	var document struct {
		Kernels []msgpack.RawMessage `yaml:"amdhsa.kernels"`
		Printf  []object.Text        `yaml:"amdhsa.printf"`
		Target  object.TargetName    `yaml:"amdhsa.target"`
		Version []int64              `yaml:"amdhsa.version"`
	}
	if err := unpack(note, &document); err != nil {
		return err
	}
	m.Printf, m.Target, m.Version = append(m.Printf, document.Printf...), document.Target, document.Version
	for _, entry := range document.Kernels {
		var names struct {
			Symbol string `yaml:".symbol"`
			Name   string `yaml:".name"`
		}
		if err := unpack(entry, &names); err != nil {
			return err
		}
		m.entries[cmp.Or(strings.TrimSuffix(names.Symbol, ".kd"), names.Name)] = entry
	}
	return nil
}

// The bounds on MessagePack, whose decoder trusts lengths and recurses without one.
const (
	deepestValue = 32
	longestList  = 1 << 18
)

// checkShape walks one value, and so proves that each list is as long as it claims.
func checkShape(d *msgpack.Decoder, depth int) error {
	code, err := d.PeekCode()
	var parts int
	switch {
	case err != nil:
		return errors.New("it ends early")
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		parts, err = d.DecodeArrayLen()
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		parts, err = d.DecodeMapLen()
		parts *= 2
	default:
		return d.Skip()
	}
	if depth == deepestValue || parts > longestList {
		return errors.New("a list is too long, or nested too deeply")
	}
	for ; parts > 0 && err == nil; parts-- {
		err = checkShape(d, depth+1)
	}
	return err
}

// unpack decodes MessagePack by the keys that YAML has in assembly.
func unpack[T any](data []byte, into *T) error {
	d := msgpack.NewDecoder(bytes.NewReader(data))
	d.SetCustomStructTag("yaml")
	return d.Decode(into)
}

// describe gives a program its metadata, with the entry of one kernel.
func (f *File) describe(p *object.Program, kernel string) error {
	all, err := f.metadata()
	if err != nil {
		return err
	}
	m := all.Metadata
	if packed := all.entries[kernel]; packed != nil {
		m.Kernels = []*object.KernelMetadata{{}}
		if err := unpack(packed, m.Kernels[0]); err != nil {
			return malformed("in the metadata of %q: %v", kernel, err)
		}
	}
	return p.Describe(m)
}
