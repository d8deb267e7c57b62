package check

import (
	"strings"
	"sync"

	"wavestep/backend"
	"wavestep/ir/lazy"
)

// addedGlobals returns, by name, the variables and declarations that the module has when selection starts.
// A pass on a function may add some, as amdgpu-promote-alloca does, and its dump shows only the function.
type addedGlobals func() map[string]string

const globalName = `@(?:"[^"]*"|[-\w$.]+)`

var (
	globalLine  = lazy.MustCompile(`(?m)^(?:(` + globalName + `) =|de(?:clare|fine) [^@\n]*(` + globalName + `)).*`)
	mention     = lazy.MustCompile(`"[^"\n]*"|` + globalName)
	attachments = lazy.MustCompile(`,? ![\w.]+ !\d+| #\d+`) // numbered otherwise there
)

func (c *checker) newAddedGlobals() addedGlobals {
	return sync.OnceValue(func() map[string]string {
		lines := map[string]string{}
		for _, first := range c.request.Foreign.MachineStages[:min(len(c.request.Foreign.MachineStages), 1)] {
			// Without them, the stage says which global it misses.
			text, _ := first.Text(c.ctx)
			module, _ := backend.EmbeddedIR(first.Pass, text)
			for _, m := range globalLine.FindAllStringSubmatch(module, -1) {
				if !strings.HasPrefix(m[0], "define") {
					lines[m[1]+m[2]] = attachments.ReplaceAllString(m[0], "") + "\n"
				}
			}
		}
		return lines
	})
}

// missingFrom returns the lines of those that a module uses and lacks. Intrinsics need none.
func (added addedGlobals) missingFrom(module string) string {
	known := map[string]bool{}
	for _, m := range globalLine.FindAllStringSubmatch(module, -1) {
		known[m[1]+m[2]] = true
	}
	var missing strings.Builder
	for _, name := range mention.FindAllString(module, -1) {
		if name[0] == '@' && !known[name] && !strings.HasPrefix(name, "@llvm.") {
			known[name] = true
			missing.WriteString(added()[name])
		}
	}
	return missing.String()
}
