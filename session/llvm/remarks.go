package llvm

import (
	"strconv"
	"strings"

	"wavestep/ir"
	"wavestep/ir/lazy"
)

// remarks are the figures that llc writes as comments after a function, by name. They take in its callees.
// Where a callee is in another file they are expressions, and are left out.
type remarks map[string]int

var remark = lazy.MustCompile(`(?m)^; (?:Total)?(NumVgprs|NumSgprs|Occupancy|ScratchSize|LDSByteSize): (\d+)(?:$| bytes)`)

func readRemarks(assembly string) remarks {
	found := remarks{}
	for _, m := range remark.FindAllStringSubmatch(assembly, -1) {
		found[m[1]], _ = strconv.Atoi(m[2])
	}
	return found
}

// or returns a figure or, if llc gives none, another.
func (r remarks) or(name string, otherwise int) int {
	if n, ok := r[name]; ok {
		return n
	}
	return otherwise
}

// ldsBytes returns the LDS of a kernel: in llc's code or, in a saved log, as LLVM laid it out in IR.
func (r remarks) ldsBytes(g *ir.Global) int64 {
	least, _, _ := strings.Cut(g.Attrs.Value("amdgpu-lds-size"), ",")
	laidOut, _ := strconv.Atoi(least)
	return int64(r.or("LDSByteSize", laidOut))
}
