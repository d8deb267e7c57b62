package offload

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"wavestep/backend/gcn/hsaco"
)

// The limits on a compressed bundle, and on each code object in it, once they are unpacked.
const (
	maxBundle = 4 << 30
	maxObject = 1 << 30
)

// The bounds on a table of contents.
const (
	maxMembers = 1 << 10
	longestID  = 1 << 10
)

// member is a line of a bundle's table of contents.
type member struct {
	offset, size uint64
	// id is as in "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
	id string
}

// readContents reads the start of a plain bundle of at most so many bytes.
func readContents(r io.Reader, size uint64) ([]member, error) {
	var header struct {
		Magic   [len(bundleMagic)]byte
		Members uint64
	}
	if err := binary.Read(r, le, &header); err != nil {
		return nil, malformed("its header cannot be read: %v", err)
	}
	if string(header.Magic[:]) != bundleMagic || header.Members > maxMembers {
		return nil, malformed("it has no table of contents with up to %d entries", maxMembers)
	}
	var members []member
	var total uint64
	for range header.Members {
		var line struct{ Offset, Size, IDLength uint64 }
		if err := binary.Read(r, le, &line); err != nil || line.IDLength > longestID {
			return nil, malformed("entry %d of its table of contents cannot be read", len(members))
		}
		id := make([]byte, line.IDLength)
		if _, err := io.ReadFull(r, id); err != nil {
			return nil, malformed("its table of contents is cut off")
		}
		total += line.Size
		if line.Offset > size || line.Size > size-line.Offset || total > size {
			return nil, malformed("%q is cut off, or lies outside the bundle", id)
		}
		members = append(members, member{line.Offset, line.Size, string(id)})
	}
	return members, nil
}

func readBundle(r *io.SectionReader) (entries []Entry, size int64, err error) {
	members, err := readContents(bufio.NewReader(r), uint64(r.Size()))
	for _, m := range members {
		content := io.NewSectionReader(r, int64(m.offset), int64(m.size))
		size = max(size, int64(m.offset+m.size))
		if header, err := hsaco.ReadHeader(content); err == nil {
			entries = append(entries, stored(header.TargetName(), content))
		}
	}
	return entries, size, err
}

// compressed is a bundle behind a header that starts with CCOB.
type compressed struct {
	method   uint16
	payload  *io.SectionReader
	unpacked uint64
}

// The methods of compression.
const (
	withZlib = iota
	withZstd
)

func readCompressed(r *io.SectionReader) (entries []Entry, size int64, err error) {
	var head [32]byte
	if _, err := r.ReadAt(head[:], 0); err != nil {
		return nil, 0, malformed("its header is cut off")
	}
	c, version := compressed{method: le.Uint16(head[6:])}, le.Uint16(head[4:])
	var start, end uint64
	switch version {
	case 1:
		start, end, c.unpacked = 20, uint64(r.Size()), uint64(le.Uint32(head[8:]))
	case 2:
		start, end, c.unpacked = 24, uint64(le.Uint32(head[8:])), uint64(le.Uint32(head[12:]))
	case 3:
		start, end, c.unpacked = 32, le.Uint64(head[8:]), le.Uint64(head[16:])
	default:
		return nil, 0, fmt.Errorf("version %d of compressed offload bundles is not supported; use 1, 2 or 3", version)
	}
	if c.unpacked > maxBundle {
		return nil, 0, fmt.Errorf("a compressed bundle unpacks to %d bytes, more than the limit of %d GiB", c.unpacked, maxBundle>>30)
	}
	var fits bool
	c.payload, fits = part(r, start, end-start)
	if !fits {
		return nil, 0, malformed("it is cut off after %d of its %d bytes", r.Size(), end)
	}
	if entries, err = c.list(); err != nil {
		return nil, 0, err
	}
	if version == 1 {
		return entries, nextCompressed(r), nil
	}
	return entries, int64(end), nil
}

// nextCompressed finds the end of a bundle that does not state its size. Linkers start each on a page of its own.
func nextCompressed(r *io.SectionReader) int64 {
	const page = 4096
	head := make([]byte, len(bundleMagic))
	for at := int64(page); at < r.Size(); at += page {
		n, _ := r.ReadAt(head, at) // what cannot be read starts no bundle
		if start := string(head[:n]); start == bundleMagic || strings.HasPrefix(start, compressedMagic) {
			return at
		}
	}
	return r.Size()
}

// stream unpacks the bundle from its start, only as far as it is read.
func (c compressed) stream() (io.ReadCloser, error) {
	packed := bufio.NewReader(io.NewSectionReader(c.payload, 0, c.payload.Size()))
	switch c.method {
	case withZlib:
		r, err := zlib.NewReader(packed)
		if err != nil {
			return nil, malformed("%v", err)
		}
		return r, nil
	case withZstd:
		// No frame needs to remember more than it holds, but its window is rounded up.
		window := min(max(2*c.unpacked, 8<<20), maxObject)
		r, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(window))
		if err != nil {
			return nil, err
		}
		return r.IOReadCloser(), nil
	}
	return nil, fmt.Errorf("the compression method %d of an offload bundle is not supported; use zlib or zstd", c.method)
}

func (c compressed) list() (entries []Entry, err error) {
	r, err := c.stream()
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // only read
	members, err := readContents(r, c.unpacked)
	for _, m := range members {
		if at := strings.Index(m.id, "-gfx"); at >= 0 && m.size > 0 {
			entries = append(entries, Entry{m.id[at+1:], int64(m.size), func() (*io.SectionReader, error) { return c.unpack(m) }})
		}
	}
	return entries, err
}

func (c compressed) unpack(m member) (*io.SectionReader, error) {
	if m.size > maxObject {
		return nil, fmt.Errorf("%q unpacks to %d bytes, more than the limit of %d GiB", m.id, m.size, maxObject>>30)
	}
	r, err := c.stream()
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // only read
	// The stated size is believed only as far as code is known to shrink.
	content := bytes.NewBuffer(make([]byte, 0, min(m.size, 64*uint64(c.payload.Size()))+bytes.MinRead))
	_, err = io.CopyN(io.Discard, r, int64(m.offset))
	if err == nil {
		_, err = io.CopyN(content, r, int64(m.size))
	}
	if err != nil {
		return nil, malformed("%q cannot be unpacked: %v", m.id, err)
	}
	return io.NewSectionReader(bytes.NewReader(content.Bytes()), 0, int64(content.Len())), nil
}
