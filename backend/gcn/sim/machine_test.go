package sim

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestep/ir/launch"
)

// busy uses every kind of state: registers, loads in flight, LDS, barriers, scratch memory, a variable and a buffer.
const busy = `
	.comm total, 4
	s_getpc_b64 s[10:11]
	s_add_u32 s10, s10, total@rel32@lo+4
	s_addc_u32 s11, s11, total@rel32@hi+12
	v_lshlrev_b32 v1, 2, v0
	v_mul_u32_u24 v5, 400, v0
	v_mov_b32 v6, 0
	s_mov_b32 s12, 3
again:	global_load_dword v2, v5, s[4:5]
	buffer_load_dword v3, off, s[0:3], 0 offset:4
	ds_write_b32 v1, v4
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b32 v4, v6 offset:260
	s_waitcnt 0
	v_add3_u32 v4, v2, v3, v4
	v_rcp_f32 v7, v4
	buffer_store_dword v4, off, s[0:3], 0 offset:4
	global_store_dword v5, v4, s[4:5]
	global_store_byte v5, v7, s[4:5] offset:5
	global_atomic_add v6, v4, s[10:11]
	s_sub_u32 s12, s12, 1
	s_cbranch_scc0 again`

func startBusy(t *testing.T, ending string, observer launch.Observer) *Machine {
	t.Helper()
	l := launch.Launch{Kernel: "k", Grid: []uint32{300}, Group: []uint32{128}, Args: []launch.Arg{{Kind: launch.Buffer, Size: 52000}}}
	m, err := mustLoad(t, busy+ending).Start(l, launch.Limits{}, observer)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func digest(m *Machine) (sum [sha256.Size]byte) {
	h, result := sha256.New(), m.Result()
	_, _ = fmt.Fprint(h, m.Steps(), m.Done(), m.fault, m.Group(), m.Current().Index(), result.Variables, result.Approximate)
	h.Write(m.Local())
	h.Write(result.Buffers[0])
	for _, w := range m.Waves() {
		state := w.waveState
		state.hazards = nil // equal ones may lie at different addresses
		_, _ = fmt.Fprint(h, state, w.hazards.Equal(noHazards), w.sgprs, w.vgprs[:8], [][]byte{w.Private(0), w.Private(63)}, w.Pending(), w.pending.loading)
	}
	h.Sum(sum[:0])
	return sum
}

func TestAStateDoesNotDependOnTheWayToIt(t *testing.T) {
	for _, ending := range []string{"", "\ns_trap 2"} {
		direct := startBusy(t, ending, nil)
		want := [][sha256.Size]byte{digest(direct)}
		for !direct.Done() {
			if err := direct.Step(); err != nil && ending == "" {
				t.Fatal(err)
			}
			want = append(want, digest(direct))
		}
		rapid.Check(t, func(r *rapid.T) {
			m := startBusy(t, ending, nil)
			var snapshots []*Snapshot
			for range 8 {
				switch action := rapid.IntRange(0, 3).Draw(r, "action"); {
				case action == 0:
					snapshots = append(snapshots, m.Snapshot())
				case action == 1 && len(snapshots) > 0:
					m.Restore(rapid.SampledFrom(snapshots).Draw(r, "snapshot"))
				default:
					_ = m.RunTo(m.Steps() + rapid.Uint64Range(1, 200).Draw(r, "steps")) // the digest has the fault
				}
			}
			if len(snapshots) > 0 {
				m.Restore(snapshots[0])
				_ = m.RunTo(m.Steps() + 20)
			}
			if digest(m) != want[m.Steps()] {
				r.Fatalf("the state after %d steps differs", m.Steps())
			}
		})
	}
}

func TestSnapshotsShareUnchangedPages(t *testing.T) {
	m := startBusy(t, "", nil)
	m.Snapshot()
	if err := m.RunTo(math.MaxUint64); err != nil {
		t.Fatal(err)
	}
	first, second := m.Snapshot(), m.Snapshot()
	if len(first.pages) != 5 {
		t.Errorf("got %d pages, want 4 of the buffer and 1 of the variable", len(first.pages))
	}
	for address, p := range first.pages {
		if second.pages[address] != p {
			t.Errorf("the page at %#x is copied again", address)
		}
	}
}

type accessLog []string

func (log *accessLog) StartGroup(g launch.Group) { *log = append(*log, fmt.Sprint("group ", g.ID)) }
func (log *accessLog) Barrier()                  { *log = append(*log, "barrier") }

func (log *accessLog) Access(a *launch.Access) {
	const offset = 1<<20 - 1
	last := a.Addresses[bits.Len64(a.Lanes)-1]
	*log = append(*log, fmt.Sprintf("step %d: inst %d, kind %d, space %d, %d bytes, lanes %b, last at %d", a.Step, a.Inst, a.Kind, a.Space, a.Size, a.Lanes, last&offset))
}

func TestObserver(t *testing.T) {
	const body = `
		v_lshlrev_b32 v1, 3, v0
		ds_write2_b32 v1, v0, v0 offset1:16
		s_barrier
		s_mov_b32 s6, 12
		s_mov_b32 s7, 0
		buffer_load_dwordx2 v[2:3], v1, s[4:7], 0 offen
		global_atomic_add v1, v0, s[4:5]`
	var log accessLog
	m, err := mustLoad(t, body).Start(launchOf(3), launch.Limits{}, &log)
	if err != nil {
		t.Fatal(err)
	}
	if err := m.RunTo(math.MaxUint64); err != nil {
		t.Fatal(err)
	}
	const want = `group (0, 0, 0)
step 2: inst 2, kind 0, space 1, 8 bytes, lanes 1, last at 0
step 5: inst 5, kind 1, space 3, 4 bytes, lanes 111, last at 16
step 5: inst 5, kind 1, space 3, 4 bytes, lanes 111, last at 80
barrier
step 9: inst 9, kind 0, space 1, 8 bytes, lanes 1, last at 0
step 9: inst 9, kind 0, space 1, 4 bytes, lanes 10, last at 8
step 10: inst 10, kind 2, space 1, 4 bytes, lanes 111, last at 16`
	if got := strings.Join(log, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
