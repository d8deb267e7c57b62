// Package triton reads Triton's cache. That has a folder for each compiled kernel, with its IR, its code, and a
// JSON file that says what the code alone does not: the CPU, the size of a group and the dynamic LDS.
package triton

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wavestep/analysis"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/session/symbol"
)

// Kernel is one compilation in the cache.
type Kernel struct {
	Name     string
	CPU      string
	WaveSize int
	Dispatch analysis.Dispatch

	stem     string // the path of its files, without their endings
	compiled time.Time
}

// The endings of the files with code, the preferred first, and with IR.
var (
	codeEndings     = []string{".amdgcn", ".hsaco"}
	irEndings       = []string{".llir"}
	tritonIREndings = []string{".ttir", ".ttgir"}
)

// Dir returns the kernel's folder.
func (k *Kernel) Dir() string { return filepath.Dir(k.stem) }

// Files returns those that may be read.
func (k *Kernel) Files() (paths []string) {
	for _, ending := range slices.Concat(codeEndings, irEndings, tritonIREndings, []string{".json"}) {
		paths = append(paths, k.stem+ending)
	}
	return paths
}

// Path returns the file with Triton's own code or, if that is not wanted or not there, with its LLVM IR.
func (k *Kernel) Path(needsIR bool) (string, error) {
	if path := k.find(codeEndings); path != "" && !needsIR {
		return path, nil
	}
	if path := k.find(irEndings); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("%s has no LLVM IR of %s; Triton keeps it unless TRITON_STORE_BINARY_ONLY is set", k.Dir(), k.Name)
}

func (k *Kernel) find(endings []string) string {
	for _, ending := range endings {
		if info, err := os.Stat(k.stem + ending); err == nil && info.Mode().IsRegular() {
			return k.stem + ending
		}
	}
	return ""
}

// Beside returns the kernel that a file of the cache belongs to, or nil for any other file.
func Beside(path string) (*Kernel, error) {
	if ending := filepath.Ext(path); slices.Contains(slices.Concat(codeEndings, irEndings), ending) {
		return read(strings.TrimSuffix(path, ending))
	}
	return nil, nil
}

var ownKey = lazy.MustCompile(`"(num_warps|hash)"\s*:`)

// read returns nil if there is no metadata of a kernel for an AMD GPU.
func read(stem string) (*Kernel, error) {
	k, path := &Kernel{stem: stem}, stem+".json"
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || k.find(slices.Concat(codeEndings, irEndings)) == "" {
		return nil, nil //nolint:nilerr // any file may stand alone
	}
	text, _ := readText(path)
	if !ownKey.MatchString(text) { // it may be a launch file, or one that is about to be written
		return nil, nil
	}
	var m struct {
		Name   string
		Warps  int `json:"num_warps"`
		Shared *uint32
		Target struct {
			Backend  string
			Arch     json.RawMessage // a number for CUDA
			WaveSize int             `json:"warp_size"`
		}
	}
	err = json.Unmarshal([]byte(text), &m)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read Triton's metadata in %s: %w", path, err)
	case m.Target.Backend != "hip" && m.Target.Backend != "":
		return nil, nil
	}
	k.Name, k.WaveSize, k.compiled = cmp.Or(m.Name, filepath.Base(stem)), m.Target.WaveSize, info.ModTime()
	k.Dispatch = analysis.Dispatch{GroupSize: m.Warps * k.WaveSize, LDS: m.Shared}
	if json.Unmarshal(m.Target.Arch, &k.CPU) != nil || m.Shared == nil || k.WaveSize != 32 && k.WaveSize != 64 || m.Warps < 1 || m.Warps > target.MaxWorkGroupSize/k.WaveSize {
		return nil, fmt.Errorf("Triton's metadata in %s lacks a usable target.arch, target.warp_size, num_warps or shared", path) //nolint:staticcheck // a name
	}
	k.CPU, _, _ = strings.Cut(k.CPU, ":")
	return k, nil
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	return source.Read(file)
}

// Cache is the kernels in a folder, the newest first.
type Cache struct {
	Dir     string
	Kernels []*Kernel
	// Damaged says why some others cannot be read.
	Damaged []error
}

// Open lists the kernel in a folder, or else those in the folders in it.
func Open(dir string) (*Cache, error) {
	c := &Cache{Dir: dir}
	inner := c.scan(dir)
	if len(c.Kernels) == 0 {
		for _, folder := range inner {
			c.scan(folder)
		}
	}
	if len(c.Kernels) == 0 {
		return nil, cmp.Or(errors.Join(c.Damaged...), fmt.Errorf("%s is a directory, and not one of Triton's cache with a kernel for an AMD GPU", dir))
	}
	slices.SortStableFunc(c.Kernels, func(a, b *Kernel) int { return b.compiled.Compare(a.compiled) })
	return c, nil
}

// scan adds the kernels of one folder, and returns the folders in it.
func (c *Cache) scan(dir string) (inner []string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		c.Damaged = append(c.Damaged, err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			inner = append(inner, path)
		} else if stem, isJSON := strings.CutSuffix(path, ".json"); isJSON {
			if k, err := read(stem); err != nil {
				c.Damaged = append(c.Damaged, err)
			} else if k != nil {
				c.Kernels = append(c.Kernels, k)
			}
		}
	}
	return inner
}

// Matching returns the kernels of a name and for a CPU, either of which may be "". There is at least one.
func (c *Cache) Matching(name, cpu string) ([]*Kernel, error) {
	named := slices.DeleteFunc(slices.Clone(c.Kernels), func(k *Kernel) bool { return name != "" && !symbol.Names(name, k.Name) })
	if len(named) == 0 {
		return nil, fmt.Errorf("%s has no kernel named %s; it has %s", c.Dir, name, distinct(c.Kernels, func(k *Kernel) string { return k.Name }))
	}
	found := slices.DeleteFunc(slices.Clone(named), func(k *Kernel) bool { return cpu != "" && k.CPU != cpu })
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no %s for %s; it has %s", c.Dir, cmp.Or(name, "kernel"), cpu, distinct(named, func(k *Kernel) string { return k.CPU }))
	}
	return found, nil
}

// TakesGroupOf reports whether a launch has the group that the kernel is laid out for.
func (k *Kernel) TakesGroupOf(l launch.Launch) bool {
	return l.GroupSize() == launch.Dim3{uint32(k.Dispatch.GroupSize), 1, 1}
}

// Fitting returns the compilations with a launch's group and, of those, the ones with its LDS. A demand that none meets is dropped.
func Fitting(kernels []*Kernel, l launch.Launch) []*Kernel {
	prefer := func(fits func(*Kernel) bool) {
		if slices.ContainsFunc(kernels, fits) {
			kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *Kernel) bool { return !fits(k) })
		}
	}
	prefer(func(k *Kernel) bool { return k.TakesGroupOf(l) })
	prefer(func(k *Kernel) bool { return l.LDS != nil && *l.LDS == *k.Dispatch.LDS })
	return kernels
}

func distinct(kernels []*Kernel, word func(*Kernel) string) string {
	var words []string
	for _, k := range kernels {
		words = append(words, word(k))
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ", ")
}
