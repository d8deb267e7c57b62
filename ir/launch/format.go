package launch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Format returns a launch file that stands alone: what came from other files is in it. [Parse] reads it back.
// It leaves out what no launch file can say: variables, aliases, and offsets into buffers.
func Format(launches ...Launch) string {
	texts := make([]string, len(launches))
	for i, l := range launches {
		texts[i] = l.format()
	}
	if len(texts) == 1 {
		return texts[0] + "\n"
	}
	return "[" + strings.Join(texts, ",\n") + "]\n"
}

func (l Launch) format() string {
	var b strings.Builder
	fmt.Fprintf(&b, `{"kernel": %s, "grid": [%s], "group": [%s]`, quoted(l.Kernel), joinNumbers(l.Grid), joinNumbers(l.Group))
	if len(l.Offset) > 0 {
		fmt.Fprintf(&b, `, "offset": [%s]`, joinNumbers(l.Offset))
	}
	if l.LDS != nil {
		fmt.Fprintf(&b, `, "lds": %d`, *l.LDS)
	}
	args := make([]string, len(l.Args))
	for i, arg := range l.Args {
		args[i] = "\n  {" + arg.format() + "}"
	}
	return b.String() + `, "args": [` + strings.Join(args, ",") + "]}"
}

func (a Arg) format() string {
	text := `"kind": ` + quoted(kindNames[a.Kind])
	if a.Name != "" {
		text += `, "name": ` + quoted(a.Name)
	}
	if a.Type != "" {
		text += `, "type": ` + quoted(string(a.Type))
	}
	if len(a.Shape) > 0 {
		text += `, "shape": [` + joinNumbers(a.Shape) + "]"
	}
	text += ", " + formatContent(a.Type, a.Data, a.Len())
	if e := a.Expect; e != nil {
		text += fmt.Sprintf(`, "expect": {%s, "tolerance": {"absolute": %v, "relative": %v}}`, formatContent(a.Type, e.Data, a.Len()), e.Absolute, e.Relative)
	}
	return text
}

// mostSpelled is the most elements that are written as numbers.
const mostSpelled = 16

func formatContent(typ Element, data []byte, size uint64) string {
	if len(data) == 0 {
		return fmt.Sprintf(`"size": %d`, size)
	}
	data = append(slices.Clip(data), make([]byte, size-uint64(len(data)))...)
	if numbers, ok := spellAll(typ, data); ok {
		return `"data": ` + numbers
	}
	for period := typ.Size(); period <= min(mostSpelled*typ.Size(), len(data)) && len(data)%typ.Size() == 0; period += typ.Size() {
		if numbers, ok := spellAll(typ, data[:period]); ok && bytes.Equal(data[period:], data[:len(data)-period]) {
			return fmt.Sprintf(`"size": %d, "fill": %s`, size, numbers)
		}
	}
	return fmt.Sprintf(`"hex": "%x"`, data)
}

// spellAll returns a short list of finite numbers, if it reads back as the same bytes.
func spellAll(typ Element, data []byte) (string, bool) {
	if typ == "" || len(data) > mostSpelled*typ.Size() {
		return "", false
	}
	var numbers []string
	for element := range slices.Chunk(data, typ.Size()) {
		number := typ.Spell(element)
		if again, err := typ.Append(nil, number); err != nil || !bytes.Equal(again, element) || !json.Valid([]byte(number)) {
			return "", false
		}
		numbers = append(numbers, number)
	}
	return "[" + strings.Join(numbers, ", ") + "]", true
}

func quoted(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSpace(b.String())
}
