package launch

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/fp"
	"wavestep/ir/source"
)

// Parse reads a launch file: one JSON object, or a list of them. An error names the
// file and the field at fault, as in `k.json: launch 2: args[1].hex: ...`.
func Parse(file, text string) ([]Launch, error) {
	var whole json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &whole)); ok {
		return nil, source.Blame(source.ErrorAt(file, text, int(max(syntax.Offset-1, 0)), "%v", syntax), file, text, source.Launches)
	}
	launches, err := parseList(whole)
	if err != nil {
		return nil, source.Blame(fmt.Errorf("%s: %w", file, err), file, text, source.Launches)
	}
	return launches, nil
}

func parseList(whole json.RawMessage) ([]Launch, error) {
	var list []json.RawMessage
	if json.Unmarshal(whole, &list) != nil {
		l, err := parseLaunch(whole)
		if err != nil {
			return nil, err
		}
		return []Launch{l}, nil
	}
	if len(list) == 0 {
		return nil, errors.New("the file holds no launch")
	}
	launches := make([]Launch, len(list))
	for i, raw := range list {
		var err error
		if launches[i], err = parseLaunch(raw); err != nil {
			return nil, fmt.Errorf("launch %d: %w", i+1, err)
		}
	}
	return launches, nil
}

// field is a member of a JSON object: where it goes, and what it must look like.
type field struct {
	name, want string
	into       any
}

// readObject decodes the members of an object; prefix leads their names in errors.
func readObject(raw json.RawMessage, prefix string, fields ...field) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil || members == nil {
		if prefix == "" {
			return errors.New("want an object with kernel, grid, group and args")
		}
		return fmt.Errorf("%s: want an object", strings.TrimSuffix(prefix, "."))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			return fmt.Errorf("%sunknown field %q", strings.Replace(prefix, ".", ": ", 1), name)
		}
		if json.Unmarshal(members[name], fields[i].into) != nil {
			return fmt.Errorf("%s%s: want %s", prefix, name, fields[i].want)
		}
	}
	return nil
}

func parseLaunch(raw json.RawMessage) (Launch, error) {
	const sizes = "a list of whole numbers below 2^32"
	var l Launch
	var args []json.RawMessage
	err := readObject(raw, "",
		field{"kernel", "a string", &l.Kernel},
		field{"grid", sizes, &l.Grid},
		field{"group", sizes, &l.Group},
		field{"offset", "a list of whole numbers", &l.Offset},
		field{"lds", "a whole number of bytes", &l.LDS},
		field{"args", "a list", &args})
	if err != nil {
		return l, err
	}
	l.Args = make([]Arg, len(args))
	for i, raw := range args {
		if l.Args[i], err = parseArg(raw, fmt.Sprintf("args[%d]", i)); err != nil {
			return l, err
		}
	}
	return l, l.validate()
}

func parseArg(raw json.RawMessage, path string) (Arg, error) {
	var (
		arg    Arg
		kind   string
		size   *uint64
		digits *string
		data   []json.RawMessage
	)
	err := readObject(raw, path+".",
		field{"kind", "a string", &kind},
		field{"size", "a whole number of bytes", &size},
		field{"hex", "a string", &digits},
		field{"type", "a string", &arg.Type},
		field{"data", "a list", &data})
	if err != nil {
		return arg, err
	}
	k := slices.Index(kindNames[:], kind)
	if k < 0 {
		return arg, fmt.Errorf("%s.kind: want buffer, value or local, found %q", path, kind)
	}
	arg.Kind = ArgKind(k)
	if (arg.Type != "" || data != nil) && !slices.Contains(elementTypes, arg.Type) {
		return arg, fmt.Errorf("%s.type: want one of %s, found %q", path, strings.Join(elementTypes, ", "), arg.Type)
	}
	switch {
	case size != nil && digits == nil && data == nil:
		arg.Size = *size
		return arg, nil
	case arg.Kind == Local:
		return arg, fmt.Errorf("%s: a local argument takes a size and no content", path)
	case size == nil && digits != nil && data == nil:
		if arg.Data, err = hex.DecodeString(*digits); err != nil {
			return arg, fmt.Errorf("%s.hex: want pairs of hexadecimal digits", path)
		}
	case size == nil && digits == nil && data != nil:
		for i, element := range data {
			if arg.Data, err = appendElement(arg.Data, arg.Type, string(bytes.Trim(element, `"`))); err != nil {
				return arg, fmt.Errorf("%s.data[%d]: %.40s is not a value of type %s", path, i, element, arg.Type)
			}
		}
	default:
		return arg, fmt.Errorf("%s: want exactly one of size, hex and data", path)
	}
	arg.Size = uint64(len(arg.Data))
	return arg, nil
}

var elementTypes = []string{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"}

// appendElement appends a number of one of the elementTypes in little-endian order.
func appendElement(dst []byte, typ, text string) ([]byte, error) {
	width, err := strconv.Atoi(strings.TrimLeft(typ, "iubf"))
	if err != nil {
		return nil, err
	}
	var bits uint64
	switch typ[0] {
	case 'i':
		var n int64
		n, err = strconv.ParseInt(text, 10, width)
		bits = uint64(n)
	case 'u':
		bits, err = strconv.ParseUint(text, 10, width)
	case 'b':
		bits, err = parseFloat(text, fp.BFloat)
	default:
		bits, err = parseFloat(text, fp.OfWidth(width))
	}
	return append(dst, binary.LittleEndian.AppendUint64(nil, bits)[:width/8]...), err
}

func parseFloat(text string, format fp.Format) (uint64, error) {
	width := 64 // for a narrow format, going through float32 would round twice
	if format == fp.Single {
		width = 32
	}
	x, err := strconv.ParseFloat(text, width)
	if math.IsNaN(x) {
		return format.NaN(), err
	}
	bits := format.Round(x)
	if format.Abs(bits) == format.Inf() && !math.IsInf(x, 0) {
		return 0, strconv.ErrRange
	}
	return bits, err
}
