package object

import (
	"fmt"
	"strings"

	"wavestep/ir/target"
)

// TargetID is what a loader matches with a GPU.
type TargetID struct {
	// CPU is marked as assumed if the program names none.
	CPU            *target.CPU
	XNACK, SRAMECC Mode
}

// Mode is what a program needs of a mode of the GPU.
type Mode uint8

// The needs.
const (
	Either Mode = iota
	Off
	On
)

// ParseTargetID reads a name such as "amdgcn-amd-amdhsa--gfx90a:xnack+". The triple may be missing.
func ParseTargetID(text string) (TargetID, error) {
	parts := strings.Split(text[max(strings.Index(text, "gfx"), 0):], ":")
	cpu, err := target.Lookup(parts[0])
	if err != nil {
		return TargetID{}, err
	}
	id := TargetID{CPU: cpu}
	for _, part := range parts[1:] {
		mode := Off
		if strings.HasSuffix(part, "+") {
			mode = On
		}
		switch part {
		case "xnack+", "xnack-":
			id.XNACK = mode
		case "sramecc+", "sramecc-":
			id.SRAMECC = mode
		default:
			return id, fmt.Errorf("%q is not a mode of a GPU; there are xnack and sramecc, each with + or -", part)
		}
	}
	return id, nil
}

// String returns the name without a triple, as in "gfx90a:sramecc+:xnack-".
func (id TargetID) String() string {
	return id.CPU.Name + id.SRAMECC.suffix("sramecc") + id.XNACK.suffix("xnack")
}

func (m Mode) suffix(name string) string {
	return [...]string{Off: ":" + name + "-", On: ":" + name + "+"}[m]
}
