package object

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"wavestep/ir/lazy"
)

// Metadata describes a program to its runtime. Assembly has it as YAML and a code object as
// MessagePack, under the same keys. The fields are in the order in which LLVM writes them.
type Metadata struct {
	Kernels []*KernelMetadata `yaml:"amdhsa.kernels,omitempty"`
	Printf  []Text            `yaml:"amdhsa.printf,omitempty"`
	Target  TargetName        `yaml:"amdhsa.target"`
	Version []int64           `yaml:"amdhsa.version"`
}

// KernelMetadata describes one kernel. A pointer is nil where the key is absent.
type KernelMetadata struct {
	AGPRs             *int64     `yaml:".agpr_count,omitempty"`
	Args              []Argument `yaml:".args,omitempty"`
	GroupSegmentSize  int64      `yaml:".group_segment_fixed_size"`
	KernargAlign      int64      `yaml:".kernarg_segment_align"`
	KernargSize       int64      `yaml:".kernarg_segment_size"`
	Kind              Text       `yaml:".kind,omitempty"`
	Language          string     `yaml:".language,omitempty"`
	LanguageVersion   []int64    `yaml:".language_version,omitempty"`
	MaxGroupSize      int64      `yaml:".max_flat_workgroup_size"`
	MaxGroupsX        int64      `yaml:".max_num_workgroups_x,omitempty"`
	MaxGroupsY        int64      `yaml:".max_num_workgroups_y,omitempty"`
	MaxGroupsZ        int64      `yaml:".max_num_workgroups_z,omitempty"`
	Name              Text       `yaml:".name"`
	PrivateSize       int64      `yaml:".private_segment_fixed_size"`
	RequiredGroupSize []int64    `yaml:".reqd_workgroup_size,omitempty"`
	SGPRs             int64      `yaml:".sgpr_count"`
	SGPRSpills        int64      `yaml:".sgpr_spill_count"`
	Symbol            Text       `yaml:".symbol"`
	UniformGroupSize  int64      `yaml:".uniform_work_group_size,omitempty"`
	DynamicStack      *bool      `yaml:".uses_dynamic_stack,omitempty"`
	VectorTypeHint    Text       `yaml:".vec_type_hint,omitempty"`
	VGPRs             int64      `yaml:".vgpr_count"`
	VGPRSpills        int64      `yaml:".vgpr_spill_count"`
	WaveSize          int64      `yaml:".wavefront_size"`
	WGPMode           *int64     `yaml:".workgroup_processor_mode,omitempty"`
	GroupSizeHint     []int64    `yaml:".workgroup_size_hint,omitempty"`
}

// Argument describes a kernel's argument, explicit or hidden.
type Argument struct {
	Access       Text      `yaml:".access,omitempty"`
	ActualAccess Text      `yaml:".actual_access,omitempty"`
	AddressSpace Text      `yaml:".address_space,omitempty"`
	IsConst      bool      `yaml:".is_const,omitempty"`
	IsPipe       bool      `yaml:".is_pipe,omitempty"`
	IsRestrict   bool      `yaml:".is_restrict,omitempty"`
	IsVolatile   bool      `yaml:".is_volatile,omitempty"`
	Name         Text      `yaml:".name,omitempty"`
	Offset       int64     `yaml:".offset"`
	PointeeAlign int64     `yaml:".pointee_align,omitempty"`
	Size         int64     `yaml:".size"`
	TypeName     Text      `yaml:".type_name,omitempty"`
	Kind         ValueKind `yaml:".value_kind"`
}

// ValueKind tells the runtime what to pass for an argument.
type ValueKind string

// The kinds of explicit argument.
const (
	ByValue      ValueKind = "by_value"
	GlobalBuffer ValueKind = "global_buffer"
	LocalPointer ValueKind = "dynamic_shared_pointer"
	Image        ValueKind = "image"
	Sampler      ValueKind = "sampler"
	Queue        ValueKind = "queue"
	Pipe         ValueKind = "pipe"
)

const hiddenPrefix = "hidden_"

// Hidden returns the kind of the hidden argument with a name such as "global_offset_x".
func Hidden(name string) ValueKind { return ValueKind(hiddenPrefix + name) }

// IsHidden reports whether the runtime supplies the value.
func (k ValueKind) IsHidden() bool { return strings.HasPrefix(string(k), hiddenPrefix) }

// UnmarshalYAML leaves the offset and the size negative if they are absent.
func (a *Argument) UnmarshalYAML(node *yaml.Node) error {
	type plain Argument
	a.Offset, a.Size = -1, -1
	return node.Decode((*plain)(a))
}

// Text is a string that LLVM would take for a number or a truth value if it looked like one, even in quotes.
type Text string

var (
	plainText = lazy.MustCompile(`^[A-Za-z_][\w.]*$`)
	keyword   = lazy.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null|nan|inf|infinity)$`)
)

// MarshalYAML tags all but plain words.
func (t Text) MarshalYAML() (any, error) {
	if plainText.MatchString(string(t)) && !keyword.MatchString(string(t)) {
		return string(t), nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!str", Style: yaml.DoubleQuotedStyle, Value: t.unicode()}, nil
}

// unicode returns the text as YAML can hold it.
func (t Text) unicode() string { return strings.ToValidUTF8(string(t), "\uFFFD") }

// TargetName is a triple with a [TargetID].
type TargetName string

// MarshalYAML puts a name with modes in quotes, as LLVM does.
func (t TargetName) MarshalYAML() (any, error) {
	if strings.Contains(string(t), ":") {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.SingleQuotedStyle, Value: string(t)}, nil
	}
	return string(t), nil
}

// Entry returns the kernel's item in the YAML list of kernels. Each is written as its kernel is compiled.
func (k *KernelMetadata) Entry() string {
	_, item, _ := strings.Cut(encode(map[string][]*KernelMetadata{"kernels": {k}}), "\n")
	return item
}

// Document returns the YAML that stands after .amdgpu_metadata, with the entries as its kernels.
func (m Metadata) Document(entries string) string {
	m.Kernels = nil
	list := "\n" + entries
	if entries == "" {
		list = " []\n"
	}
	return "---\namdhsa.kernels:" + list + encode(m) + "...\n"
}

func encode(metadata any) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(metadata), encoder.Close()); err != nil {
		panic(err) // the types here all have a spelling
	}
	return text.String()
}

// Describe adds metadata to the program, and gives each of its kernels their entry.
func (p *Program) Describe(m Metadata) error {
	kernels := map[string]*Kernel{}
	for _, k := range p.Kernels {
		kernels[Text(k.Name).unicode()] = k
	}
	for _, entry := range m.Kernels {
		if entry == nil {
			return errors.New("an entry of amdhsa.kernels is empty")
		}
		k := kernels[strings.TrimSuffix(entry.Symbol.unicode(), ".kd")]
		if k == nil {
			k = kernels[entry.Name.unicode()]
		}
		if k == nil {
			return fmt.Errorf("no .amdhsa_kernel describes the kernel %q", entry.Name)
		}
		for i, arg := range entry.Args {
			if min(arg.Offset, arg.Size, arg.PointeeAlign) < 0 {
				return fmt.Errorf("argument %d of the kernel %q needs a number for .offset and for .size", i, k.Name)
			}
		}
		k.Metadata = entry
	}
	m.Kernels = append(p.Metadata.Kernels, m.Kernels...)
	p.Metadata = m
	return nil
}
