package execution

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
	finished "wavestep/session/binary"
	"wavestep/session/compilation"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
)

// fataler is what testing.TB and *rapid.T have in common.
type fataler interface{ Fatal(...any) }

func must[T any](value T, err error) func(fataler) T {
	return func(t fataler) T {
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// mirror is a launch of so many groups of two waves, each of which takes 11 instructions and 18 for each round.
func mirror(t fataler, groups, rounds uint32, replacements ...string) *Target {
	text := strings.NewReplacer(replacements...).Replace(string(must(os.ReadFile("testdata/mirror.s"))(t)))
	code := must(finished.Assemble(pipeline.Input{Name: "mirror.s", Text: text}, finished.Choice{}))(t)
	l := launch.Launch{Kernel: "mirror", Grid: []uint32{128 * groups}, Group: []uint32{128},
		Args: []launch.Arg{{Kind: launch.Buffer, Size: 512 * uint64(groups)}, {Kind: launch.Value, Data: binary.LittleEndian.AppendUint32(nil, rounds)}}}
	return must(Plan{Launches: []launch.Launch{l}}.Target(context.Background(), code, 1, ""))(t)
}

func open(t fataler, target *Target) (*debugger.Debugger, *Timeline) {
	d := must(debugger.New(context.Background(), target.compiler, ""))(t)
	if err := d.Run(context.Background(), target); err != nil {
		t.Fatal(err)
	}
	return d, d.Timeline().(*Timeline)
}

func breakAt(t fataler, d *debugger.Debugger, words string, watch bool, condition string) {
	timeline := d.Timeline().(*Timeline)
	b := debugger.Breakpoint{Site: must(timeline.NewSite(strings.Fields(words), watch, ""))(t)}
	if condition != "" {
		b.Condition = must(timeline.NewCondition(condition))(t)
	}
	d.Break(b)
}

// shown is all that the panes have.
func shown(t fataler, timeline *Timeline) string {
	text := fmt.Sprint(timeline.Where(), timeline.Waves(), timeline.Counters())
	for _, name := range timeline.RegisterNames() {
		r := must(timeline.Read(name, Hex))(t)[0]
		text += fmt.Sprint(r, timeline.Changed(r))
	}
	for _, m := range timeline.Memories() {
		text += fmt.Sprintf("%v %x", timeline.Touched(m), m.Data)
	}
	return text
}

func TestAStateDoesNotDependOnTheWayToIt(t *testing.T) {
	target, ctx := mirror(t, 3, 40), t.Context()
	rapid.Check(t, func(t *rapid.T) {
		d, timeline := open(t, target)
		timeline.tape.budget = rapid.SampledFrom([]int{0, leastBudget}).Draw(t, "budget")
		breakAt(t, d, "lds 8", true, "")
		breakAt(t, d, "twice", false, "s6 % 7 == 0")
		direction := rapid.SampledFrom([]debugger.Direction{debugger.Forward, debugger.Backward})
		for range rapid.IntRange(1, 8).Draw(t, "commands") {
			switch rapid.IntRange(0, 4).Draw(t, "command") {
			case 0:
				timeline.Goto(rapid.IntRange(0, timeline.Len()-1).Draw(t, "seq"))
			case 1:
				stride := rapid.SampledFrom([]debugger.Stride{debugger.ToEvent, debugger.ToInstruction, debugger.ToPassEdge}).Draw(t, "stride")
				must(d.Move(ctx, stride, direction.Draw(t, "direction"), rapid.IntRange(1, 900).Draw(t, "count")))(t)
			case 2:
				must(d.Continue(ctx, direction.Draw(t, "direction")))(t)
			case 3:
				if _, _, err := timeline.Why(ctx, []string{"buffer", "0", "512"}); err != nil {
					t.Fatal(err)
				}
			default:
				if err := timeline.ChooseWave(ctx, WaveID{rapid.IntRange(0, 2).Draw(t, "group"), rapid.IntRange(0, 1).Draw(t, "wave")}); err != nil {
					t.Fatal(err)
				}
			}
		}
		_, direct := open(t, target)
		direct.Goto(timeline.Cursor())
		direct.chosen = new(timeline.Wave())
		if got, want := shown(t, timeline), shown(t, direct); got != want {
			t.Fatalf("at %d the way shows:\n%s\nand a jump:\n%s", timeline.Cursor(), got, want)
		}
		plain := must(backend.PrepareSteps(target.program).Start(target.launch, launch.Limits{}, nil))(t)
		_ = plain.RunTo(uint64(timeline.Cursor()))
		if !slices.Equal(plain.Result().Buffers[0], timeline.now().Result().Buffers[0]) || !slices.Equal(plain.Waves()[0].Vector(isa.V(4)), timeline.now().Waves()[0].Vector(isa.V(4))) {
			t.Fatalf("at %d, the state is not that of a plain run", timeline.Cursor())
		}
	})
}

func TestManyStridesAreAsManySingleOnes(t *testing.T) {
	target, ctx := mirror(t, 2, 3), t.Context()
	d, timeline := open(t, target)
	rapid.Check(t, func(t *rapid.T) {
		from, count := rapid.IntRange(0, timeline.Len()-1).Draw(t, "from"), rapid.IntRange(1, 150).Draw(t, "count")
		stride := rapid.SampledFrom([]debugger.Stride{debugger.ToEvent, debugger.ToInstruction, debugger.ToPassEdge}).Draw(t, "stride")
		direction := rapid.SampledFrom([]debugger.Direction{debugger.Forward, debugger.Backward}).Draw(t, "direction")
		timeline.Goto(from)
		must(d.Move(ctx, stride, direction, count))(t)
		atOnce := timeline.Where()
		timeline.Goto(from)
		for range count {
			must(d.Move(ctx, stride, direction, 1))(t)
		}
		if timeline.Where() != atOnce {
			t.Fatalf("one by one: %sat once: %s", timeline.Where(), atOnce)
		}
	})
}

func TestContinueFindsTheSameStopsInBothDirections(t *testing.T) {
	d, timeline := open(t, mirror(t, 3, 40))
	breakAt(t, d, "buffer 0 516", true, "")
	breakAt(t, d, "exec", true, "wave == 1 && s6 < 3")
	stops := func(direction debugger.Direction) (seqs []int) {
		for !must(d.Continue(t.Context(), direction))(t).AtEdge {
			seqs = append(seqs, timeline.Cursor())
		}
		return seqs
	}
	forwards, backwards := stops(debugger.Forward), stops(debugger.Backward)
	slices.Reverse(backwards)
	if want := 40 + 3*2*2; len(forwards) != want || !slices.Equal(forwards, backwards) {
		t.Errorf("want %d stops each way:\n%v\n%v", want, forwards, backwards)
	}
}

func TestMovesReplayLittle(t *testing.T) {
	d, timeline := open(t, mirror(t, 40, 200))
	tape, length := timeline.tape, timeline.Len()
	cost := func(move func()) int {
		before := tape.replayed
		move()
		timeline.Where()
		return tape.replayed - before
	}
	breakAt(t, d, "s_endpgm", false, "group < 0")
	for _, direction := range []debugger.Direction{debugger.Forward, debugger.Backward} {
		if n := cost(func() { must(d.Continue(t.Context(), direction))(t) }); n > length*21/20 || timeline.Cursor() != direction.LastOf(timeline) {
			t.Errorf("continue by %d replays %d of %d steps, and ends at %d", direction, n, length, timeline.Cursor())
		}
	}
	cost(func() { timeline.Goto(length / 2) })
	total := 0
	for range 1000 {
		total += cost(func() { must(d.Move(t.Context(), debugger.ToEvent, debugger.Backward, 1))(t) })
	}
	if total > 1000*4*nearby {
		t.Errorf("a step back replays %d steps on average", total/1000)
	}
	tape.budget = tape.bytes() / 4
	for seq := 0; seq < length; seq += length / 50 {
		cost(func() { timeline.Goto(length - seq) })
	}
	if tape.bytes() > tape.budget || len(tape.marks) > mostMarks {
		t.Errorf("%d snapshots take %d bytes of %d", len(tape.marks), tape.bytes(), tape.budget)
	}
}

func TestAnInterruptedMoveChangesNothing(t *testing.T) {
	d, timeline := open(t, mirror(t, 3, 40))
	breakAt(t, d, "s_endpgm", false, "group < 0")
	timeline.Goto(2000)
	before := shown(t, timeline)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, continued := d.Continue(ctx, debugger.Backward)
	_, moved := d.Move(ctx, debugger.ToEvent, debugger.Forward, 5000)
	if continued == nil || moved == nil || shown(t, timeline) != before {
		t.Errorf("the errors are %v and %v, and the cursor is at %d", continued, moved, timeline.Cursor())
	}
}

// The steps on the way to a quotient are made for it, and must not go by its name.
func TestARegisterIsNamedOnlyForWhatItHolds(t *testing.T) {
	const text = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %base) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %n = add i32 %base, %id
  %wide = zext i32 %n to i64
  %square = mul i64 %wide, %wide
  %share = udiv i32 1000000, %n
  %x = uitofp i32 %share to float
  %ratio = fdiv float %x, 3.0
  %to = getelementptr {i64, float}, ptr addrspace(1) %out, i32 %id
  store volatile i64 %square, ptr addrspace(1) %to
  store volatile float %ratio, ptr addrspace(1) %to
  ret void
}`
	want := map[string]string{"%base": "70000", "%id": "5", "%n": "70005", "%square": "4900700025", "%share": "14", "%x": "14", "%ratio": "4.6666665"}
	for _, cpu := range []string{"gfx900", "gfx1100"} {
		config := pipeline.DefaultConfig()
		if err := config.Set("mcpu", cpu); err != nil {
			t.Fatal(err)
		}
		c := must(compilation.Open(pipeline.Input{Name: "k.ll", Text: text}, config))(t)
		l := launch.Launch{Kernel: "k", Grid: []uint32{8}, Group: []uint32{8},
			Args: []launch.Arg{{Kind: launch.Buffer, Size: 128}, {Kind: launch.Value, Data: binary.LittleEndian.AppendUint32(nil, 70000)}}}
		_, timeline := open(t, must(Plan{Launches: []launch.Launch{l}}.Target(t.Context(), c, 1, ""))(t))
		for name, value := range want {
			seen := false
			for seq := range timeline.Len() {
				timeline.Goto(seq)
				if readings, err := timeline.Read(name, Auto); err == nil {
					seen = true
					if got := readings[0].Spell(min(5, len(readings[0].Values)-1)); got != value {
						t.Errorf("%s: %s is %s, want %s, at %s", cpu, name, got, value, timeline.Where())
					}
				}
			}
			if !seen {
				t.Errorf("%s: no register ever holds %s", cpu, name)
			}
		}
	}
}

// A step back replays one stretch at most: over a snapshot, and over the turns of other waves.
func TestAStepBackCostsOneJump(t *testing.T) {
	target := mirror(t, 4, 10000)
	d, timeline := open(t, target)
	tape := timeline.tape
	even, stretch := slices.Clone(tape.marks), tape.marks[1].seq
	for i := len(even) - 1; i > 0; i -= 7 {
		timeline.Goto(even[i].seq)
		timeline.Where()
		before := tape.replayed
		must(d.Move(t.Context(), debugger.ToEvent, debugger.Backward, 1))(t)
		timeline.lastStep()
		if n := tape.replayed - before; n > stretch+3*nearby {
			t.Errorf("a step back from %d replays %d steps, with snapshots %d apart", even[i].seq, n, stretch)
		}
	}
}
