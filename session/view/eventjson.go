package view

import (
	"bytes"
	"encoding/binary"
	"io"
	"strconv"

	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// eventChunk is about how much [Viewer.WriteEvents] writes at a time.
const eventChunk = 64 << 10

// WriteEvents prints the timeline as [JSONLines] would print each [Event], in a fifth of the time.
func (v *Viewer) WriteEvents(w io.Writer) error {
	out := make([]byte, 0, eventChunk+eventChunk/8)
	opening := appendJSON([]byte(`{"function":`), v.Function())
	var pass trace.Pass
	passField := appendJSON([]byte(`,"pass":`), "")
	for seq, e := range v.timeline.Events() {
		if e.Pass != pass {
			pass, passField = e.Pass, appendJSON([]byte(`,"pass":`), string(e.Pass))
		}
		out = append(appendInt(append(out, opening...), `,"seq":`, seq), passField...)
		out = v.appendFields(out, &e)
		if len(out) >= eventChunk || seq == v.Len()-1 {
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	return nil
}

// appendFields appends an event's line from its kind on.
func (v *Viewer) appendFields(out []byte, e *trace.Event) []byte {
	w := v.word(e)
	s := &w.subject
	out = appendText(trace.Join(out, `,"kind":"`, e.Kind.String(), `","text":`), w.text, source.Printable)
	if e.Cause != trace.NoEvent {
		out = appendInt(out, `,"cause":`, int(e.Cause))
	}
	out = appendOptional(out, `,"inst":`, s.Text, source.Printable)
	out = appendOptional(out, `,"opcode":`, []byte(s.Opcode), asItIs)
	out = appendOptional(out, `,"block":`, s.blockName(), source.Printable)
	out = appendOptional(out, `,"rule":`, []byte(e.Rule), asItIs)
	out = appendOptional(out, `,"value":`, s.Name, asItIs)
	if s.Line != 0 {
		out = appendInt(out, `,"line":`, s.Line)
	}
	if peak, ok := w.detail.(peaked); ok {
		vgprs, sgprs := peak.Peak()
		out = appendInt(appendInt(out, `,"vgprs":`, vgprs), `,"sgprs":`, sgprs)
	}
	return append(out, "}\n"...)
}

func asItIs(text string) string { return text }

func appendInt(out []byte, key string, n int) []byte {
	return strconv.AppendInt(append(out, key...), int64(n), 10)
}

func appendOptional(out []byte, key string, text []byte, clean func(string) string) []byte {
	if len(text) == 0 {
		return out
	}
	return appendText(append(out, key...), text, clean)
}

// appendText appends a text as a JSON string. Clean must leave printable ASCII as it is.
func appendText(out, text []byte, clean func(string) string) []byte {
	if !isPlain(text) {
		return appendJSON(out, clean(string(text)))
	}
	return append(append(append(out, '"'), text...), '"')
}

func appendJSON(out []byte, text string) []byte {
	buffer := bytes.NewBuffer(out)
	_ = JSONLines(buffer).Encode(text) // any string can be encoded, and a buffer takes it
	return bytes.TrimSuffix(buffer.Bytes(), []byte{'\n'})
}

// isPlain reports whether a text is printable ASCII without a quote or a backslash.
func isPlain(text []byte) bool {
	const each = 0x0101010101010101
	for ; len(text) >= 8; text = text[8:] {
		// The top bit of a byte is set by a borrow if it is below a space, a quote or a backslash, and by a carry if it is past the tilde.
		word := binary.LittleEndian.Uint64(text)
		if (word|(word+each)|(word-' '*each)|((word^'"'*each)-each)|((word^'\\'*each)-each))&(0x80*each) != 0 {
			return false
		}
	}
	for _, c := range text {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
