package launch

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
)

// Array is the content of a NumPy file: little-endian elements, with the last index running fastest.
type Array struct {
	// Type is empty where the file has opaque items, as it has for types that NumPy lacks.
	Type  Element
	Shape []uint64
	Data  []byte

	itemSize int
}

const npyMagic = "\x93NUMPY"

// The header is a dictionary in Python's syntax, with these three keys.
var (
	npyType    = lazy.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	npyFortran = lazy.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = lazy.MustCompile(`['"]shape['"]\s*:\s*\(([\d\sL,]*)\)`)
	npyNumber  = lazy.MustCompile(`^([<>|=]?)([biufcV])(\d\d?)$`)
)

// ReadArray decodes a .npy file of version 1 to 3. A complex number becomes two elements, along a further axis.
func ReadArray(file []byte) (Array, error) {
	header, data, err := splitNPY(file)
	if err != nil {
		return Array{}, err
	}
	typ, fortran, shape := npyType.FindStringSubmatch(header), npyFortran.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if typ == nil || fortran == nil || shape == nil {
		return Array{}, errors.New("its header is damaged: want descr, fortran_order and shape")
	}
	a, parts, bigEndian, err := arrayOfType(typ[1])
	if err != nil {
		return a, err
	}
	size := uint64(a.itemSize * parts)
	for _, word := range strings.Fields(strings.NewReplacer(",", " ", "L", "").Replace(shape[1])) {
		n, err := strconv.ParseUint(word, 10, 32)
		if err != nil || size*n > MaxAllocation {
			return a, fmt.Errorf("an array of shape (%s) is larger than 4 GiB", shape[1])
		}
		a.Shape, size = append(a.Shape, n), size*n
	}
	switch {
	case uint64(len(data)) < size:
		return a, fmt.Errorf("it is cut off: shape (%s) needs %d bytes, and %d follow the header", shape[1], size, len(data))
	case uint64(len(data)) > size:
		return a, fmt.Errorf("%d bytes follow its array; save each array to a file of its own", uint64(len(data))-size)
	}
	if fortran[1] == "True" {
		a.Data = toRowMajor(data, a.Shape, a.itemSize*parts)
	} else {
		a.Data = slices.Clone(data)
	}
	if bigEndian {
		for item := range slices.Chunk(a.Data, a.itemSize) {
			slices.Reverse(item)
		}
	}
	if parts > 1 {
		a.Shape = append(a.Shape, uint64(parts))
	}
	return a, nil
}

func splitNPY(file []byte) (header string, data []byte, err error) {
	rest, isNPY := bytes.CutPrefix(file, []byte(npyMagic))
	cutOff := errors.New("it is cut off in its header")
	switch {
	case bytes.HasPrefix(file, []byte("PK")):
		return "", nil, errors.New("it is an archive, such as numpy.savez and torch.save write; save one array with numpy.save")
	case !isNPY:
		return "", nil, errors.New("it is no .npy file, such as numpy.save writes")
	case len(rest) < 6:
		return "", nil, cutOff
	case rest[0] < 1 || rest[0] > 3:
		return "", nil, fmt.Errorf("it has version %d.%d of the .npy format, and 1 to 3 can be read", rest[0], rest[1])
	}
	start, length := uint64(6), uint64(le.Uint32(rest[2:]))
	if rest[0] == 1 {
		start, length = 4, uint64(le.Uint16(rest[2:]))
	}
	if start+length > uint64(len(rest)) {
		return "", nil, cutOff
	}
	return string(rest[start:][:length]), rest[start+length:], nil
}

// arrayOfType reads a type such as "<f4". A number of it has so many parts.
func arrayOfType(descr string) (a Array, parts int, bigEndian bool, err error) {
	m := npyNumber.FindStringSubmatch(descr)
	switch {
	case descr == "":
		return a, 0, false, errors.New("it holds records; save one field, or their bytes with view(numpy.uint8)")
	case strings.Contains(descr, "O"):
		return a, 0, false, errors.New("it holds pickled Python objects; convert them to numbers with astype")
	case m == nil:
		return a, 0, false, fmt.Errorf("its type %q is not one of numbers", descr)
	}
	class, parts := m[2], 1
	a.itemSize, _ = strconv.Atoi(m[3]) // it has one or two digits
	switch {
	case class == "c":
		class, parts, a.itemSize = "f", 2, a.itemSize/2
	case class == "b", a.itemSize == 1 && class != "i": // truth values, and floats of 8 bits
		class = "u"
	case class == "V" && a.itemSize > 0:
		return a, parts, false, nil
	}
	a.Type = Element(fmt.Sprint(class, 8*a.itemSize))
	if !slices.Contains(Elements, a.Type) {
		return a, 0, false, fmt.Errorf("no GPU has its type %q; convert it with astype", descr)
	}
	return a, parts, m[1] == ">", nil
}

// toRowMajor reorders items whose first index runs fastest.
func toRowMajor(data []byte, shape []uint64, itemSize int) []byte {
	shape = slices.DeleteFunc(slices.Clone(shape), func(n uint64) bool { return n == 1 })
	ordered := make([]byte, len(data))
	for from := range len(data) / itemSize {
		to, rest := uint64(0), uint64(from)
		for _, n := range shape {
			to, rest = to*n+rest%n, rest/n
		}
		copy(ordered[to*uint64(itemSize):], data[from*itemSize:][:itemSize])
	}
	return ordered
}

// Encode returns the array as a .npy file. NumPy has no bf16, so that is written as its bits, and what has no type as bytes.
func (a Array) Encode() []byte {
	typ, shape := a.Type, a.Shape
	if typ == "" || len(a.Data)%typ.Size() != 0 {
		typ, shape = "u8", nil
	} else if typ == "bf16" {
		typ = "u16"
	}
	if shape == nil {
		shape = []uint64{uint64(len(a.Data) / typ.Size())}
	}
	header := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s,), }", typ[0], typ.Size(), joinNumbers(shape))
	const lead, align = len(npyMagic) + 4, 64
	header += strings.Repeat(" ", align-1-(lead+len(header))%align) + "\n"
	return slices.Concat([]byte(npyMagic+"\x01\x00"), le.AppendUint16(nil, uint16(len(header))), []byte(header), a.Data)
}

func joinNumbers[T uint32 | uint64](numbers []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}
