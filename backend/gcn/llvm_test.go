package gcn_test

import (
	"bytes"
	"debug/elf"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/target"
)

// TestAssemblerAgrees gives our files to llvm-mc, and compares its bytes with ours.
func TestAssemblerAgrees(t *testing.T) {
	assembler, err := exec.LookPath("llvm-mc-22")
	if err != nil {
		t.Skip(err)
	}
	archives(t, func(t *testing.T, archive *txtar.Archive) {
		if archive.Files[1].Name != "refusal" {
			compareBytes(t, assembler, "gfx900", string(archive.Files[0].Data))
		}
	})
	for seed, name := range gcntest.Targets {
		compareBytes(t, assembler, name, crowdedModule(uint64(seed)))
	}
}

func compareBytes(t *testing.T, assembler, name, input string) {
	build, err := gcntest.Compile(input, gcntest.Options(name))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "test.o")
	triple, isHSA := "amdgcn-amd-amdhsa", target.ABIOf(build.Module).OS == target.HSA
	if !isHSA { // Only the simulator takes descriptors with it.
		options := gcntest.Options(name)
		var loadable strings.Builder
		build.Functions, err = backend.WriteModule(&loadable, build.Module, backend.Output{Options: &options, Loadable: true}, gcntest.Env(&options).Callee)
		if err != nil {
			t.Fatal(err)
		}
		triple, build.Assembly = build.Module.Triple, loadable.String()
	}
	command := exec.Command(assembler, append(gcntest.LLVMFlags(name), "-triple="+triple, "-filetype=obj", "-o", path)...)
	command.Stdin = strings.NewReader(build.Assembly)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	object, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = object.Close() }() // it was only read
	text, _ := object.Section(".text").Data()
	symbols, _ := object.Symbols()
	byName := map[string]elf.Symbol{}
	for _, symbol := range symbols {
		byName[symbol.Name] = symbol
	}
	for _, f := range build.Functions {
		symbol := byName[f.Global.Name.Text]
		if int(symbol.Size) != f.Stats.CodeBytes {
			t.Fatalf("%v has %d bytes, but the assembler gives it %d", f.Global, f.Stats.CodeBytes, symbol.Size)
		}
		for line := range f.Lines.All() {
			// The assembler resolves a local symbol of the same section itself, and outside HSA leaves addends in place.
			filledIn := strings.Contains(line.Text, "@rel32") || !isHSA && strings.Contains(line.Text, "@gotpcrel32")
			theirs := text[int(symbol.Value)+line.Offset:][:len(line.Bytes)]
			if !bytes.Equal(line.Bytes, theirs) && !filledIn {
				t.Errorf("%s is % x, but the assembler gives % x", line.Text, line.Bytes, theirs)
			}
		}
	}
}
