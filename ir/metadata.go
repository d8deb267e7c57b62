package ir

import "slices"

// Metadata is a *[Node], an [MDString], an [MDWord] or an [MDValue]. nil is null.
type Metadata interface{ isMetadata() }

// InlineNode is the Number of a node that is written where it is used.
const InlineNode = -1

// Node is a metadata tuple or a specialized node such as !DILocation(...). Nodes
// keep the numbers they had in the input; those that passes make are inline.
type Node struct {
	Number   int
	Distinct bool
	Class    string // "DILocation"; empty for a tuple
	Fields   []Field
}

// Field is one operand of a node. Tuples, DIExpression and DIArgList have no names.
type Field struct {
	Name  string
	Value Metadata
}

// MDString is a string: !"text", or "text" in a named field.
type MDString string

// MDWord is a number, an enumerator or a set of flags in a specialized node, as written.
type MDWord string

// MDValue is a value as metadata: i32 7.
type MDValue struct{ Value Value }

func (*Node) isMetadata()    {}
func (MDString) isMetadata() {}
func (MDWord) isMetadata()   {}
func (MDValue) isMetadata()  {}

// Tuple returns the inline node that lists some constants.
func Tuple(values ...Value) *Node {
	node := &Node{Number: InlineNode}
	for _, v := range values {
		node.Fields = append(node.Fields, Field{Value: MDValue{v}})
	}
	return node
}

// Field returns a named field. It returns nil if there is none or n is nil.
func (n *Node) Field(name string) Metadata {
	if n != nil {
		for _, f := range n.Fields {
			if f.Name == name {
				return f.Value
			}
		}
	}
	return nil
}

// Const returns the integer or float at an index of a tuple. It returns nil if
// something else is there or n is nil.
func (n *Node) Const(index int) *Const {
	if n != nil && index < len(n.Fields) {
		if v, ok := n.Fields[index].Value.(MDValue); ok {
			return Number(v.Value)
		}
	}
	return nil
}

// Text returns the string at an index of a tuple. It returns "" if something else is there or n is nil.
func (n *Node) Text(index int) string {
	if n == nil || index >= len(n.Fields) {
		return ""
	}
	text, _ := n.Fields[index].Value.(MDString)
	return string(text)
}

// MetadataValue is metadata as an argument of a call.
type MetadataValue struct{ Metadata Metadata }

// Type returns the metadata type.
func (*MetadataValue) Type() *Type { return Meta }

func (m *MetadataValue) String() string { return spell(m) }

// AttachmentKind is the name of attached metadata, without its "!". The set is open.
type AttachmentKind string

// DebugLocation is the attachment that leads to the source line.
const DebugLocation AttachmentKind = "dbg"

// Attachment is metadata on an instruction or a global: !fpmath !0.
type Attachment struct {
	Kind AttachmentKind
	Node *Node
}

// Attachments is a list of attachments. It is shared, so it is never changed in place.
type Attachments []Attachment

// Get returns the node of a kind, or nil.
func (as Attachments) Get(kind AttachmentKind) *Node {
	for _, a := range as {
		if a.Kind == kind {
			return a.Node
		}
	}
	return nil
}

// With returns the list with node as its attachment of a kind, or with none if node is nil.
func (as Attachments) With(kind AttachmentKind, node *Node) Attachments {
	rest := slices.DeleteFunc(slices.Clone(as), func(a Attachment) bool { return a.Kind == kind })
	if node == nil {
		return rest
	}
	return append(rest, Attachment{kind, node})
}
