package check_test

import (
	"regexp"
	"strings"
	"testing"

	"wavestep/ir/launch"
	"wavestep/session/check"
)

const exchange = `@tile = addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx942" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %id, 63
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %low
  store i32 %id, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(3) %theirs
  %to = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %x, ptr addrspace(1) %to
  ret void
}`

func TestWhoseAFindingIs(t *testing.T) {
	launches := []launch.Launch{{Kernel: "k", Grid: []uint32{128}, Group: []uint32{128}, Args: []launch.Arg{{Size: 512}}}}
	unfenced := regexp.MustCompile(`fence .*`).ReplaceAllString(exchange, "")
	racy := strings.Replace(unfenced, "call void @llvm.amdgcn.s.barrier()", "", 1)
	peeking := strings.Replace(exchange, "  ret void", "  %peek = load i32, ptr addrspace(1) %p\n  %next = add i32 %peek, %x\n  store i32 %next, ptr addrspace(3) %spare\n  ret void", 1)
	peeking = strings.Replace(peeking, "  %theirs", "  %spare = getelementptr i32, ptr addrspace(3) @spare, i32 %id\n  %theirs", 1) + "\n@spare = addrspace(3) global [128 x i32] poison"
	hasty := check.Miscompiling("s_waitcnt lgkmcnt(0)\n\ts_barrier", "s_barrier")
	with := func(r check.Request) check.Request {
		r.Launches = launches
		return r
	}
	for _, c := range []struct {
		name, text string
		request    check.Request
		own        int
		want       string
	}{
		{"sound code", exchange, with(check.Request{}), 0, "no finding"},
		{"a race under a launch", racy, with(check.Request{}), 1, "no finding"},
		{"the same, switched off", racy, with(check.Request{NoFindings: true}), 0, "no finding"},
		{"a race on made-up inputs", racy, check.Request{}, 0, "no finding"},
		{"a lost wait", exchange, with(hasty), 0, "^@k wait .*has no such finding.*not waited for"},
		{"a lost wait on made-up inputs", exchange, hasty, 0, "^@k wait .*has no such finding"},
		{"a lost wait beside a race in other memory", peeking, with(hasty), 1, "has no such finding.*not waited for"},
		{"a wait that the IR does not ask for", unfenced, with(hasty), 0, "no finding"},
	} {
		report := run(t, c.text, "none", withBackEnd, c.request)
		if got := describe(report.Finding); len(report.Own) != c.own || !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %s and %v", c.name, got, report.Own)
		}
	}
}
