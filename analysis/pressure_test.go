package analysis

import (
	"fmt"
	"testing"

	"wavestep/ir"
	"wavestep/ir/target"
)

const summingLoop = `define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  %slot = alloca i32, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %p, i32 %id
  br label %loop
loop:
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %more, %loop ]
  %v = load <4 x float>, ptr addrspace(1) %at
  %more = fadd <4 x float> %sum, %v
  %again = icmp ult i32 %id, %n
  br i1 %again, label %loop, label %exit
exit:
  store <4 x float> %more, ptr addrspace(5) %slot
  ret void
}`

func measure(t *testing.T, f *ir.Function, cpuName string) *Pressure {
	t.Helper()
	cpu, err := target.Lookup(cpuName)
	if err != nil {
		t.Fatal(err)
	}
	return NewPressure(NewUniformity(NewCFG(f)), cpu)
}

func TestPressure(t *testing.T) {
	f := function(t, summingLoop)
	p := measure(t, f, "gfx900")
	for name, want := range map[string]Registers{"id": {1, 3, 0}, "at": {3, 1, 0}, "sum": {7, 1, 0}, "v": {11, 1, 0}, "again": {7, 3, 0}} {
		if got := p.At(named[*ir.Inst](t, f, name)); got != want {
			t.Errorf("at %%%s: %+v, want %+v", name, got, want)
		}
	}
	var got string
	for _, live := range p.Live(named[*ir.Inst](t, f, "v")) {
		got += fmt.Sprintf("%v: %v; ", live.Value, live.Registers)
	}
	if want := "%sum: 4 VGPRs; %v: 4 VGPRs; %at: 2 VGPRs; %id: 1 VGPR; %n: 1 SGPR; "; got != want {
		t.Errorf("at %%v, %s is live, want %s", got, want)
	}
	if got := measure(t, f, "gfx1100").At(named[*ir.Inst](t, f, "again")); got.SGPRs != 2 {
		t.Errorf("a mask of 32 lanes and %%n take %d SGPRs", got.SGPRs)
	}
}

func TestPressureInTheMiddleOfARewrite(t *testing.T) {
	f := function(t, summingLoop)
	for f.Entry() != nil {
		p := measure(t, f, "gfx900")
		for inst := range f.Insts() {
			var total Registers
			for _, v := range p.Live(inst) {
				total = total.plus(1, v.Registers)
			}
			if total != p.At(inst) {
				t.Fatalf("at %v the live values take %+v, but the pressure is %+v\n%v", inst, total, p.At(inst), f)
			}
		}
		if last := f.Entry().Last(); last != nil {
			last.Erase()
		} else {
			f.Entry().Erase()
		}
	}
}
