package launch

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// content is the fields of a launch file that give bytes: an argument's, or those expected of it.
type content struct {
	path   string // leads errors
	typ    Element
	size   *uint64
	digits *string
	file   *string
	data   []json.RawMessage
	fill   []json.RawMessage
}

func (c *content) fields() []field {
	return []field{
		{"size", "a whole number of bytes", &c.size},
		{"hex", "a string", &c.digits},
		{"file", "a string", &c.file},
		{"type", "a string", &c.typ},
		{"data", "a list", &c.data},
		{"fill", "a list", &c.fill},
	}
}

// checkForm refuses all but one way of giving the bytes.
func (c *content) checkForm() error {
	if (c.typ != "" || c.data != nil || c.fill != nil) && !slices.Contains(Elements, c.typ) {
		return fmt.Errorf("%s.type: want one of %s, found %q", c.path, listOf(Elements), c.typ)
	}
	if c.fill != nil && c.size == nil {
		return fmt.Errorf("%s: fill goes with a size, and with no other content", c.path)
	}
	given := slices.DeleteFunc([]bool{c.size != nil, c.digits != nil, c.data != nil, c.file != nil}, func(is bool) bool { return !is })
	if len(given) != 1 {
		return fmt.Errorf("%s: want exactly one of size, hex, data and file", c.path)
	}
	return nil
}

// read returns the content. Only that of a file has a shape, and zeros have no data.
func (c *content) read(load Loader) (a Array, err error) {
	a.Type = c.typ
	switch err := c.checkForm(); {
	case err != nil:
		return a, err
	case c.file != nil:
		return c.readFile(load)
	case c.digits != nil:
		a.Data, err = hex.DecodeString(*c.digits)
		if err != nil {
			return a, fmt.Errorf("%s.hex: want pairs of hexadecimal digits", c.path)
		}
	case c.fill != nil:
		a.Data, err = c.filled()
		return a, err
	case c.data != nil:
		a.Data, err = c.numbers("data", c.data)
		return a, err
	}
	return a, nil
}

func (c *content) numbers(name string, list []json.RawMessage) (data []byte, err error) {
	for i, element := range list {
		data, err = c.typ.Append(data, string(bytes.Trim(element, `"`)))
		if err != nil {
			return nil, fmt.Errorf("%s.%s[%d]: %.40s is not a value of type %s", c.path, name, i, element, c.typ)
		}
	}
	return data, nil
}

func (c *content) filled() ([]byte, error) {
	pattern, err := c.numbers("fill", c.fill)
	switch {
	case err != nil:
		return nil, err
	case len(pattern) == 0:
		return nil, fmt.Errorf("%s.fill: want at least one number", c.path)
	case *c.size > DefaultMemory:
		return nil, fmt.Errorf("%s.size: fill makes up to %d bytes", c.path, DefaultMemory)
	case *c.size%uint64(c.typ.Size()) != 0:
		return nil, fmt.Errorf("%s.size: %d bytes are no whole number of %s", c.path, *c.size, c.typ)
	}
	return bytes.Repeat(pattern, int(*c.size)/len(pattern)+1)[:*c.size], nil
}

func (c *content) readFile(load Loader) (a Array, err error) {
	file, err := load(*c.file)
	if err != nil {
		return a, fmt.Errorf("%s.file: %w", c.path, err)
	}
	a, err = ReadArray(file)
	if err != nil {
		return a, fmt.Errorf("%s.file: cannot read %s: %w", c.path, *c.file, err)
	}
	// Integers have no sign in a kernel, and NumPy holds bf16 only as bits.
	isBits := !a.Type.IsFloat() && a.itemSize == c.typ.Size() && (!c.typ.IsFloat() || c.typ == "bf16" || a.Type == "")
	if c.typ != "" && isBits {
		a.Type = c.typ
	}
	if a.Type == "" {
		return a, fmt.Errorf(`%s: %s holds opaque items of %d bytes; give a "type" of that size, such as bf16`, c.path, *c.file, a.itemSize)
	}
	return a, nil
}

func (c *content) wrongType(found Element) error {
	return fmt.Errorf("%s: %s holds %s, but the type is %s; convert the array with astype, or correct the type", c.path, *c.file, found, c.typ)
}

// converted returns a reference in the type of its buffer: floats rounded, and integers as they are.
func (c *content) converted(a Array) ([]byte, error) {
	if c.typ == "" || a.Type == c.typ {
		return a.Data, nil
	}
	if a.Type.IsFloat() != c.typ.IsFloat() {
		return nil, c.wrongType(a.Type)
	}
	from, isFloat := a.Type.Format()
	to, _ := c.typ.Format()
	var data []byte
	var err error
	for element := range slices.Chunk(a.Data, a.Type.Size()) {
		if isFloat {
			data = le.AppendUint64(data, to.Convert(from, a.Type.bits(element)))[:len(data)+c.typ.Size()]
			continue
		}
		data, err = c.typ.Append(data, a.Type.Spell(element))
		if err != nil {
			return nil, fmt.Errorf("%s: %s holds %s, which is not a value of type %s", c.path, *c.file, a.Type.Spell(element), c.typ)
		}
	}
	return data, nil
}

func parseArg(raw json.RawMessage, path string, load Loader) (arg Arg, err error) {
	var kind string
	var expect, tolerance json.RawMessage
	c := content{path: path}
	err = readObject(raw, path+".", append(c.fields(),
		field{"kind", "a string", &kind},
		field{"name", "a string", &arg.Name},
		field{"shape", "a list of whole numbers", &arg.Shape},
		field{"expect", "an object", &expect},
		field{"tolerance", "a number", &tolerance})...)
	k := slices.Index(kindNames[:], kind)
	arg.Kind = ArgKind(k)
	switch {
	case err != nil:
		return arg, err
	case k < 0:
		return arg, fmt.Errorf("%s.kind: want buffer, value or local, found %q", path, kind)
	case arg.Kind == Local && (c.size == nil || c.fill != nil):
		return arg, fmt.Errorf("%s: a local argument takes a size and no content", path)
	case arg.Kind != Buffer && expect != nil:
		return arg, fmt.Errorf("%s.expect: only a buffer has a final content", path)
	case tolerance != nil && expect == nil:
		return arg, fmt.Errorf("%s.tolerance: there is no expect for it to apply to", path)
	}
	a, err := c.read(load)
	if err != nil {
		return arg, err
	}
	if c.typ != "" && a.Type != c.typ {
		return arg, c.wrongType(a.Type)
	}
	arg.Type, arg.Data, arg.Size = a.Type, a.Data, *cmp.Or(c.size, new(uint64(len(a.Data))))
	arg.adoptShape(a.Shape)
	if expect != nil {
		if err := arg.parseExpect(expect, tolerance, path+".expect", load); err != nil {
			return arg, err
		}
	}
	return arg, arg.checkShape(path)
}

func (a *Arg) adoptShape(shape []uint64) {
	if len(a.Shape) == 0 {
		a.Shape = shape
	}
}

func (a *Arg) checkShape(path string) error {
	const mostAxes = 64
	size := float64(a.Type.Size())
	for _, n := range a.Shape {
		size *= float64(n)
	}
	switch {
	case len(a.Shape) == 0:
		return nil
	case a.Type == "":
		return fmt.Errorf("%s.shape: it needs a type", path)
	case size != float64(a.Len()) || len(a.Shape) > mostAxes:
		return fmt.Errorf("%s.shape: %d bytes of %s do not have the shape %v", path, a.Len(), a.Type, a.Shape)
	}
	return nil
}

// parseExpect reads a buffer's expect. Its tolerance may stand in it, or beside it.
func (a *Arg) parseExpect(raw, tolerance json.RawMessage, path string, load Loader) error {
	c := content{path: path, typ: a.Type}
	var inner json.RawMessage
	if err := readObject(raw, path+".", append(c.fields(), field{"tolerance", "a number", &inner})...); err != nil {
		return err
	}
	if inner != nil && tolerance != nil {
		return fmt.Errorf("%s: there is a tolerance in it and another beside it", path)
	} else if inner != nil {
		tolerance = inner
	}
	want, err := c.read(load)
	if err != nil {
		return err
	}
	a.Expect = &Expectation{}
	a.Expect.Data, err = c.converted(want)
	if err != nil {
		return err
	}
	typ, size := cmp.Or(c.typ, want.Type), *cmp.Or(c.size, new(uint64(len(a.Expect.Data))))
	switch {
	case a.Type != "" && typ != a.Type:
		return fmt.Errorf("%s.type: is %s, but the buffer's is %s", path, typ, a.Type)
	case size != a.Len():
		return fmt.Errorf("%s: has %d bytes of %s, but the buffer has %d", path, size, cmp.Or(typ, "content"), a.Len())
	case size > DefaultMemory:
		return fmt.Errorf("%s: up to %d bytes can be compared", path, DefaultMemory)
	case typ != "" && size%uint64(typ.Size()) != 0:
		return fmt.Errorf("%s: %d bytes are no whole number of %s", path, size, typ)
	case a.Expect.Data == nil:
		a.Expect.Data = make([]byte, size)
	}
	a.Type = typ
	a.adoptShape(want.Shape)
	a.Expect.Tolerance, err = parseTolerance(tolerance)
	if err == nil && typ == "" && a.Expect.Tolerance != (Tolerance{}) {
		err = errors.New("bytes without a type can only be equal; give the buffer a type")
	}
	if err != nil {
		return fmt.Errorf("%s.tolerance: %w", path, err)
	}
	return nil
}

func parseTolerance(raw json.RawMessage) (t Tolerance, err error) {
	if raw != nil && json.Unmarshal(raw, &t.Absolute) != nil {
		err = readObject(raw, "", field{"absolute", "a number", &t.Absolute}, field{"relative", "a number", &t.Relative})
	}
	if err != nil || min(t.Absolute, t.Relative) < 0 {
		return t, errors.New(`want a number that is not negative, or such numbers as in {"absolute": 1e-6, "relative": 1e-3}`)
	}
	return t, nil
}
