package target_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

func lookup(t *testing.T, name string) *target.CPU {
	t.Helper()
	cpu, err := target.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return cpu
}

func function(t *testing.T, triple, attributes string) *ir.Global {
	t.Helper()
	module, err := parse.Module("t.ll", fmt.Sprintf("target triple = %q\ndefine void @f() %s {\nret void\n}", triple, attributes))
	if err != nil {
		t.Fatal(err)
	}
	return module.Lookup(ir.Name{Text: "f"})
}

func TestBudgetInvertsOccupancy(t *testing.T) {
	for _, cpu := range target.CPUs() {
		for waves := 2; waves <= cpu.MaxWaves; waves++ {
			vgprs, sgprs := cpu.Budget(waves)
			if cpu.Occupancy(vgprs, sgprs) < waves || cpu.Occupancy(vgprs+1, sgprs) >= waves {
				t.Errorf("%v: %d VGPRs and %d SGPRs are not the budget for %d waves", cpu, vgprs, sgprs, waves)
			}
		}
	}
}

func TestCPUFor(t *testing.T) {
	for _, c := range []struct{ triple, attributes, setting, value, want string }{
		{"amdgcn-amd-amdhsa", "", "mcpu", "", "gfx900/64"},
		{"r600--", "", "mcpu", "", "redwood/64"},
		{"amdgcn--", "", "mcpu", "fiji", "gfx803/64"},
		{"amdgcn--", `"target-cpu"="gfx1100"`, "mcpu", "fiji", "gfx1100/32"},
		{"amdgcn--", `"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"`, "mcpu", "", "gfx1100/64"},
		{"amdgcn--", `"target-cpu"="gfx9999"`, "retarget", "gfx900", "gfx900/64"},
		{"amdgcn--", `"target-cpu"="gfx9999"`, "mcpu", "", `target-cpu of @f: unknown CPU "gfx9999"`},
		{"r600--", "", "mcpu", "gfx900", "gfx900 is an amdgcn CPU, but the triple is r600--"},
	} {
		options := target.Defaults()
		if err := options.Set(c.setting, c.value); err != nil {
			t.Fatal(err)
		}
		cpu, err := options.CPUFor(function(t, c.triple, c.attributes))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(cpu, "/", cpu.WaveSize)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestSettingsReadWhatTheyWrite(t *testing.T) {
	from, to := target.Defaults(), target.Options{}
	for name, value := range map[string]string{"mcpu": "tahiti", "bugs": "llvm22, forward-erase", "order": "forward", "enable-ipra": "on"} {
		if err := from.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range target.Settings() {
		if err := s.Set(&to, s.Get(&from)); err != nil {
			t.Errorf("%s: %v", s.Name, err)
		}
	}
	if to != from {
		t.Errorf("got %+v, want %+v", to, from)
	}
	if !to.Bugs.Has(target.Div24Inexact) || !to.Bugs.Has(target.ForwardErase) || to.Bugs.Has(target.R600LoopPhi) {
		t.Errorf("the bugs are %v", to.Bugs)
	}
}

func TestBadSettingsChangeNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"mcpu", "tahti", "did you mean tahiti?"},
		{"bugs", "llvm22,div24", "did you mean div24-inexact?"},
		{"order", "up", "reverse or forward"},
		{"enable-ipra", "2", "neither true nor false"},
		{"amdgpu-max-return-arg-num-regs", "-1", "not a whole number"},
		{"mul24", "0", "did you mean amdgpu-codegenprepare-mul24?"},
	} {
		options := target.Defaults()
		if err := options.Set(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || options != target.Defaults() {
			t.Errorf("%q: got %v and %+v", c, err, options)
		}
	}
}

func TestFunctionAttributes(t *testing.T) {
	for attributes, want := range map[string]string{
		"": "{ieee ieee} {ieee ieee} 1023 4 10",
		`"denormal-fp-math"="dynamic" "denormal-fp-math-f32"="preserve-sign,ieee"`: "{preserve-sign ieee} {dynamic dynamic} 1023 4 10",
		`"amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="2,5"`:        "{ieee ieee} {ieee ieee} 255 2 5",
		`"amdgpu-flat-work-group-size"="9,3" "amdgpu-waves-per-eu"="x"`:            "{ieee ieee} {ieee ieee} 1023 4 10",
		`!reqd_work_group_size !{i32 8, i32 4, i32 1}`:                             "{ieee ieee} {ieee ieee} 3 4 10",
	} {
		g := function(t, "amdgcn--", attributes)
		least, most := lookup(t, "gfx900").WavesPerEU(g)
		got := fmt.Sprint(target.Denormals(g, ir.Float), target.Denormals(g, ir.Double), target.MaxWorkItemID(g, 1), least, most)
		if got != want {
			t.Errorf("%s: got %s, want %s", attributes, got, want)
		}
	}
}

func TestTheManualListsEveryBug(t *testing.T) {
	page, err := os.ReadFile("../../docs/bugs.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, bug := range target.AllBugs() {
		if row := fmt.Sprintf("| `%v` | %s |", bug, bug.Symptom()); !strings.Contains(string(page), row) {
			t.Errorf("docs/bugs.md lacks %s", row)
		}
	}
}
