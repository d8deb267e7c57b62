package sim

import (
	"strconv"
	"strings"

	"wavestep/ir/launch"
)

// node is a line of the YAML in .amdgpu_metadata, with the lines nested under
// it. Only the block style that compilers write is understood.
type node struct {
	// key is "-" for an item of a list.
	key, value string
	at, indent int
	children   []*node
}

// child returns the entry with the given key, or an empty one.
func (n *node) child(key string) *node {
	for _, c := range n.children {
		if c.key == key {
			return c
		}
	}
	return &node{at: n.at}
}

func (l *loader) readMetadata() error {
	root := &node{at: l.line.start, indent: -1}
	open := []*node{root}
	add := func(n *node) {
		// A list may stand at the same depth as its key.
		for top := open[len(open)-1]; top.indent > n.indent || top.indent == n.indent && (n.key != "-" || top.key == "-"); {
			open = open[:len(open)-1]
			top = open[len(open)-1]
		}
		parent := open[len(open)-1]
		parent.children, open = append(parent.children, n), append(open, n)
	}
	for l.nextLine() {
		line := strings.TrimRight(l.text[l.line.start:l.line.end], " \t\r")
		rest := strings.TrimLeft(line, " \t")
		for {
			indent := len(line) - len(rest)
			at := l.line.start + indent
			if rest == "-" || strings.HasPrefix(rest, "- ") {
				add(&node{key: "-", at: at, indent: indent})
				rest = strings.TrimLeft(rest[1:], " \t")
				continue
			}
			if key, value, ok := strings.Cut(rest, ":"); ok && rest[0] != '#' {
				add(&node{key: key, value: unquote(strings.TrimSpace(value)), at: at, indent: indent})
			}
			break
		}
		if strings.HasPrefix(rest, ".end_amdgpu_metadata") {
			l.metadata = append(l.metadata, root)
			return nil
		}
	}
	return l.errorAt(root.at, "no .end_amdgpu_metadata follows")
}

// unquote returns the text of a YAML scalar.
func unquote(scalar string) string {
	scalar = strings.TrimPrefix(scalar, "!str ")
	if len(scalar) >= 2 && scalar[0] == '\'' {
		return strings.ReplaceAll(scalar[1:len(scalar)-1], "''", "'")
	}
	if text, err := strconv.Unquote(scalar); err == nil {
		return text
	}
	return scalar
}

// describeKernel gives a kernel the explicit arguments of its entry in the metadata.
func (l *loader) describeKernel(entry *node) error {
	k := l.program.kernels[strings.TrimSuffix(entry.child(".symbol").value, ".kd")]
	if k == nil {
		k = l.program.kernels[entry.child(".name").value]
	}
	if k == nil {
		return l.errorAt(entry.at, "no .amdhsa_kernel describes the kernel %q", entry.child(".name").value)
	}
	args := entry.child(".args")
	if args.value != "" && args.value != "[]" {
		return l.errorAt(args.at, "write .args as a block, with one key on each line")
	}
	k.hasMetadata, k.params = true, nil
	k.kernargAlign, _ = strconv.ParseUint(entry.child(".kernarg_segment_align").value, 0, 32) // 0 if it is absent
	for _, arg := range args.children {
		if kind := arg.child(".value_kind").value; strings.HasPrefix(kind, "hidden_") {
			k.dynamicLocal = k.dynamicLocal || kind == "hidden_dynamic_lds_size"
			continue
		}
		var p launch.Param
		for _, field := range [...]struct {
			key  string
			into *uint64
		}{{".offset", &p.Offset}, {".size", &p.Size}, {".pointee_align", &p.Align}} {
			n := arg.child(field.key)
			if n.key == "" && field.into == &p.Align {
				continue
			}
			var err error
			if *field.into, err = strconv.ParseUint(n.value, 0, 32); err != nil {
				return l.errorAt(n.at, "the argument needs a number for %s", field.key)
			}
		}
		k.params = append(k.params, p)
	}
	return nil
}
