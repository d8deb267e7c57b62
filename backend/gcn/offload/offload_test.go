package offload

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func read(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../hsaco/testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// pack lays out numbers, strings and structs one after another.
func pack(parts ...any) (data []byte) {
	for _, part := range parts {
		if text, ok := part.(string); ok {
			part = []byte(text)
		} else if n, ok := part.(int); ok {
			part = uint64(n)
		}
		data, _ = binary.Append(data, le, part)
	}
	return data
}

func paged(data []byte) []byte { return append(data, make([]byte, -len(data)&4095)...) }

func bundle(object []byte) []byte {
	const host, device = "host-x86_64-unknown-linux-gnu-", "hipv4-amdgcn-amd-amdhsa--gfx900"
	return pack(paged(pack(bundleMagic, 2, 4096, 0, len(host), host, 4096, len(object), len(device), device)), object)
}

func compress(version, method uint16, plain []byte) []byte {
	var packed bytes.Buffer
	var w io.WriteCloser = zlib.NewWriter(&packed)
	if method == withZstd {
		w, _ = zstd.NewWriter(&packed)
	}
	_, _ = w.Write(plain)
	_ = w.Close()
	sizes := map[uint16][]byte{1: pack(uint32(len(plain))), 2: pack(uint32(24+packed.Len()), uint32(len(plain))), 3: pack(32+packed.Len(), len(plain))}
	return pack(compressedMagic, version, method, sizes[version], "checksum", packed.Bytes())
}

func offloadBinary(object []byte) []byte {
	return pack(binaryMagic, uint32(1), 72+len(object), 32, 40, uint16(1), uint16(4), uint32(0), 0, 0, 72, len(object), object)
}

// host returns an x86 library with one section.
func host(section string, content []byte) []byte {
	names := "\x00.names\x00" + section + "\x00"
	header := elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64), Version: 1, Shoff: 64, Ehsize: 64, Shentsize: 64, Shnum: 3, Shstrndx: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	return pack(paged(pack(header, elf.Section64{}, elf.Section64{Name: 1, Type: uint32(elf.SHT_STRTAB), Off: 256, Size: uint64(len(names))},
		elf.Section64{Name: 8, Type: uint32(elf.SHT_PROGBITS), Off: 4096, Size: uint64(len(content))}, names)), content)
}

// contents returns each code object of a file.
func contents(file []byte) (targets []string, objects [][]byte, err error) {
	entries, err := Scan(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	for _, e := range entries {
		r, err := e.Open()
		if err != nil {
			return nil, nil, err
		}
		object, _ := io.ReadAll(r)
		targets, objects = append(targets, e.Target), append(objects, object)
	}
	return targets, objects, err
}

func TestEveryContainerGivesItsObjects(t *testing.T) {
	object := read(t, "gfx900.hsaco")
	var fat []byte
	for version := range uint16(3) {
		fat = slices.Concat(fat, paged(compress(version+1, withZlib, bundle(object))), paged(compress(version+1, withZstd, bundle(object))), paged(bundle(object)))
	}
	for name, c := range map[string]struct {
		file []byte
		want int
	}{
		"alone":           {object, 1},
		"bundle":          {bundle(object), 1},
		"many bundles":    {fat, 9},
		"HIP library":     {host(".hip_fatbin", fat), 9},
		"offload binary":  {offloadBinary(object), 1},
		"OpenMP program":  {host(".llvm.offloading", slices.Concat(offloadBinary(object), offloadBinary(object))), 2},
		"embedded array":  {host(".rodata", pack("CCOB and "+bundleMagic+" are only words here", make([]byte, 12240), object)), 1},
		"archive":         {pack(archiveMagic, host(".hip_fatbin", bundle(object)), host(".text", nil), host(".hip_fatbin", bundle(object))), 2},
		"Windows library": {pack(paged([]byte(windowsMagic)), fat), 9},
	} {
		targets, objects, err := contents(c.file)
		if err != nil || len(objects) != c.want || !Recognize(c.file[:HeadSize]) {
			t.Errorf("%s: %d objects, want %d; error %v", name, len(objects), c.want, err)
		}
		for i := range objects {
			if targets[i] != "gfx900" || !bytes.Equal(objects[i], object) {
				t.Errorf("%s: object %d, for %s, is not the one put in", name, i, targets[i])
			}
		}
	}
}

func TestClangsOwnBundle(t *testing.T) {
	targets, objects, err := contents(read(t, "compressed.hipfb"))
	if err != nil || !slices.Equal(targets, []string{"gfx900", "gfx1100"}) || !bytes.Equal(objects[0], read(t, "gfx900.hsaco")) {
		t.Errorf("got %v and the error %v", targets, err)
	}
}

func TestBadContainersAreRefused(t *testing.T) {
	plain := bundle(read(t, "gfx900.hsaco"))
	packed := compress(3, withZstd, plain)
	huge := compress(3, withZstd, pack(bundleMagic, 1, 4096, 2<<30, 4, "-gfx"))
	for want, file := range map[string][]byte{
		"lies outside the bundle":        plain[:5000],
		"up to 1024 entries":             pack(bundleMagic, 1<<60),
		"cut off after":                  packed[:200],
		"version 4 of compressed":        pack(packed[:4], uint16(4), packed[6:]),
		"compression method 7":           pack(packed[:6], uint16(7), packed[8:]),
		"more than the limit of 4 GiB":   pack(packed[:16], 1<<40, packed[24:]),
		"more than the limit of 1 GiB":   pack(huge[:16], 3<<30, huge[24:]),
		"cannot be unpacked":             compress(1, withZlib, plain)[:900],
		"an offload binary is cut off":   offloadBinary(plain)[:100],
		"holds no code object":           host(".text", []byte("plain")),
		"in the section .hip_fatbin":     host(".hip_fatbin", plain[:5000]),
		".hip_fatbin does not fit in it": host(".hip_fatbin", plain)[:5000],
	} {
		if _, _, err := contents(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	object := read(f, "gfx900.hsaco")[:64]
	for _, seed := range [][]byte{bundle(object), compress(1, withZlib, bundle(object)), compress(3, withZstd, bundle(object)), offloadBinary(object), host(".hip_fatbin", bundle(object))} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, objects, err := contents(file); err == nil && len(objects) == 0 {
			t.Error("neither an object nor an error")
		}
	})
}
