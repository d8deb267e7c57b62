// Package offload finds the code objects in a file: itself, clang's offload bundles,
// plain or compressed, LLVM's offload binaries, or a host's program or library with any of those.
//
// [Scan] reads only tables of contents. A compressed object is unpacked when it is opened.
package offload

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"wavestep/backend/gcn/hsaco"
)

var le = binary.LittleEndian

// Entry is one code object of a file.
type Entry struct {
	// Target is the CPU with the modes that the code needs, as in "gfx90a:xnack-".
	Target string
	Size   int64
	// Open returns the object. For a compressed one, each call unpacks it into memory.
	Open func() (*io.SectionReader, error)
}

func stored(target string, r *io.SectionReader) Entry {
	return Entry{target, r.Size(), func() (*io.SectionReader, error) { return r, nil }}
}

// The first bytes of each format.
const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"
	binaryMagic     = "\x10\xff\x10\xad"
	archiveMagic    = "!<arch>\n"
	windowsMagic    = "MZ"
)

// HeadSize is how much of a file's start [Recognize] needs.
const HeadSize = 64

// Recognize reports whether a file that starts so may hold code objects.
func Recognize(head []byte) bool {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	isBinary := bytes.IndexByte(head, 0) >= 0
	return slices.ContainsFunc([]string{elf.ELFMAG, bundleMagic, binaryMagic, archiveMagic}, starts) ||
		isBinary && (starts(compressedMagic) || starts(windowsMagic))
}

// reader lists the entries of what stands at the start of r, and says how many bytes to pass over.
type reader func(r *io.SectionReader) (entries []Entry, size int64, err error)

var formats = []struct {
	magic string
	read  reader
}{{bundleMagic, readBundle}, {compressedMagic, readCompressed}, {binaryMagic, readBinary}, {elf.ELFMAG, readObject}}

// ErrMalformed is in the error for a container that breaks the rules of its format.
var ErrMalformed = errors.New("the offload bundle is damaged")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

// Scan lists the code objects of a file in their order. It fails if there is none.
func Scan(r *io.SectionReader) (entries []Entry, err error) {
	if header, err := hsaco.ReadHeader(r); err == nil {
		return []Entry{stored(header.TargetName(), r)}, nil
	}
	head := make([]byte, HeadSize)
	n, _ := r.ReadAt(head, 0) // a short file is told apart below
	switch start := string(head[:n]); {
	case strings.HasPrefix(start, elf.ELFMAG):
		entries, err = scanHost(r)
	case strings.HasPrefix(start, archiveMagic), strings.HasPrefix(start, windowsMagic):
		entries, err = search(r, false)
	default:
		entries, err = search(r, true)
	}
	if err == nil && len(entries) == 0 {
		err = errors.New("it holds no code object for an AMD GPU; code built with -fgpu-rdc or for SPIR-V has none until it is linked")
	}
	return entries, err
}

// scanHost reads the sections that compilers keep GPU code in. A file without those is searched through.
func scanHost(r *io.SectionReader) (entries []Entry, err error) {
	host, err := elf.NewFile(r)
	if err != nil {
		return nil, fmt.Errorf("the ELF file is damaged or cut off: %w", err)
	}
	var searched uint64
	for _, s := range host.Sections {
		if s.Type == elf.SHT_NOBITS || s.Name != ".hip_fatbin" && s.Name != ".llvm.offloading" {
			continue
		}
		content, ok := part(r, s.Offset, s.FileSize)
		searched += s.FileSize
		if !ok || searched > uint64(r.Size()) {
			return nil, fmt.Errorf("the ELF file is damaged: the section %s does not fit in it", s.Name)
		}
		found, err := search(content, true)
		if err != nil {
			return nil, fmt.Errorf("in the section %s: %w", s.Name, err)
		}
		entries = append(entries, found...)
	}
	if searched == 0 {
		return search(r, false)
	}
	return entries, nil
}

// part returns a stretch of r, if it has that.
func part(r *io.SectionReader, offset, size uint64) (*io.SectionReader, bool) {
	if offset > uint64(r.Size()) || size > uint64(r.Size())-offset {
		return nil, false
	}
	return io.NewSectionReader(r, int64(offset), int64(size)), true
}

// maxFalseStarts bounds the magic numbers of one file that turn out to start nothing.
const maxFalseStarts = 10_000

// search reads whatever starts with a magic number. Unless it is strict, it takes what cannot be read for other data.
func search(r *io.SectionReader, strict bool) (entries []Entry, err error) {
	window := make([]byte, 16<<10)
	for at, falseStarts := int64(0), 0; at < r.Size(); {
		n, err := r.ReadAt(window, at)
		if n == 0 {
			return nil, err
		}
		offset, read := firstMagic(window[:n])
		if read == nil {
			at += int64(max(n-len(bundleMagic), min(n, len(bundleMagic))))
			continue
		}
		at += int64(offset)
		found, size, err := read(io.NewSectionReader(r, at, r.Size()-at))
		if err != nil && strict {
			return nil, err
		} else if err != nil {
			falseStarts++
		}
		if falseStarts > maxFalseStarts {
			return nil, fmt.Errorf("more than %d places look like GPU code and are none", maxFalseStarts)
		}
		entries, at = append(entries, found...), at+max(size, 1)
	}
	return entries, nil
}

func firstMagic(data []byte) (offset int, read reader) {
	for _, format := range formats {
		if i := bytes.Index(data, []byte(format.magic)); i >= 0 && (read == nil || i < offset) {
			offset, read = i, format.read
		}
	}
	return offset, read
}

// readObject passes over any ELF file but a code object.
func readObject(r *io.SectionReader) ([]Entry, int64, error) {
	header, err := hsaco.ReadHeader(r)
	if err != nil {
		return nil, 0, nil //nolint:nilerr // it is a host's
	}
	content, ok := part(r, 0, header.Size())
	if !ok {
		return nil, 0, malformed("a code object is cut off")
	}
	return []Entry{stored(header.TargetName(), content)}, content.Size(), nil
}

// readBinary reads one of LLVM's offload binaries, which holds one image.
func readBinary(r *io.SectionReader) ([]Entry, int64, error) {
	var header struct {
		Magic, Version               uint32
		Size, EntryOffset, EntrySize uint64
	}
	var entry struct {
		ImageKind, OffloadKind                           uint16
		Flags                                            uint32
		StringsOffset, Strings, ImageOffset, ImageLength uint64
	}
	if err := binary.Read(r, le, &header); err != nil {
		return nil, 0, malformed("an offload binary is cut off")
	}
	if header.Version != 1 {
		return nil, 0, fmt.Errorf("version %d of LLVM's offload binaries is not supported", header.Version)
	}
	whole, ok := part(r, 0, header.Size)
	if !ok || binary.Read(io.NewSectionReader(whole, int64(min(header.EntryOffset, header.Size)), whole.Size()), le, &entry) != nil {
		return nil, 0, malformed("an offload binary is cut off")
	}
	image, ok := part(whole, entry.ImageOffset, entry.ImageLength)
	if !ok {
		return nil, 0, malformed("an image lies outside its offload binary")
	}
	if object, err := hsaco.ReadHeader(image); err == nil {
		return []Entry{stored(object.TargetName(), image)}, whole.Size(), nil
	}
	return nil, whole.Size(), nil
}
