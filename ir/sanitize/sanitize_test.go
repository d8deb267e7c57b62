package sanitize

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// numbered is a program whose instructions stand on the lines of their numbers.
type numbered struct{}

func (numbered) Site(inst int) launch.Site { return launch.Site{File: "k.cl", Line: inst + 1} }

func (numbered) Variable(ir.AddrSpace, uint64) (string, uint64) { return "", 0 }

// player makes accesses by single lanes, in groups of four waves.
type player struct {
	*Sanitizer
	step uint64
}

func newPlayer(limits launch.Limits) *player {
	p := &player{Sanitizer: New(numbered{}, 64, limits)}
	p.nextGroup()
	return p
}

func (p *player) nextGroup() { p.StartGroup(launch.Group{Size: launch.Dim3{256, 1, 1}}) }

func (p *player) access(inst, wave int, kind launch.AccessKind, address, size uint64, manner Manner) {
	a := launch.Access{Step: p.step, Inst: inst, Wave: wave, Lanes: 1, Changed: 1, Kind: kind, Space: ir.GlobalSpace, Size: size}
	a.Addresses[0] = address
	p.Access(&a, manner)
	p.step++
}

func (p *player) barrier() {
	for wave := range p.waves {
		p.Arrive(wave, Before(p.step))
	}
	p.Barrier()
	for wave := range p.waves {
		p.Acquire(wave, GroupScope)
	}
}

// With barriers alone, the few accesses that a word remembers show a race exactly when all pairs do.
func TestAgainstAllPairs(t *testing.T) {
	type made struct {
		group, epoch, wave int
		kind               launch.AccessKind
		from, to           uint64
	}
	rapid.Check(t, func(t *rapid.T) {
		p, races := newPlayer(launch.Limits{}), false
		var all []made
		var now made
		for !races && len(all) < 30 {
			switch rapid.IntRange(0, 7).Draw(t, "what") {
			case 0:
				p.nextGroup()
				now.group++
			case 1, 2:
				p.barrier()
				now.epoch++
			}
			now.wave = rapid.IntRange(0, 3).Draw(t, "wave")
			now.kind = rapid.SampledFrom([]launch.AccessKind{launch.Load, launch.Load, launch.Load, launch.Atomic, launch.Store}).Draw(t, "kind")
			size := uint64(1) << rapid.IntRange(0, 3).Draw(t, "size")
			now.from = pageSize - 16 + rapid.Uint64Range(0, 32).Draw(t, "offset")
			now.to = now.from + size
			var manner Manner
			if now.kind == launch.Atomic {
				manner.Atomicity = Atomic
			}
			p.access(len(all), now.wave, now.kind, now.from, size, manner)
			for _, old := range all {
				conflicts := old.from < now.to && now.from < old.to && (old.kind != now.kind || now.kind == launch.Store)
				races = races || conflicts && (old.group != now.group || old.epoch == now.epoch && old.wave != now.wave)
			}
			all = append(all, now)
			if found := len(p.Findings()) > 0; found != races {
				t.Fatalf("got %v after %v", p.Findings(), all)
			}
		}
	})
}

// Each group writes a word and adds to a counter, and the last reads all the words.
func TestOrderThroughACounter(t *testing.T) {
	const groups, counter = 3000, 1 << 20
	for _, c := range []struct {
		release, acquire Scope
		sound            bool
	}{{DeviceScope, DeviceScope, true}, {GroupScope, DeviceScope, false}, {DeviceScope, GroupScope, false}} {
		p := newPlayer(launch.Limits{})
		for group := range uint64(groups) {
			p.nextGroup()
			p.access(0, 1, launch.Store, 4*group, 4, Manner{})
			p.barrier()
			p.Release(0, c.release, Before(p.step))
			p.access(1, 0, launch.Atomic, counter, 4, Manner{Atomicity: Atomic, Listens: true})
			p.Acquire(0, c.acquire)
		}
		p.barrier()
		p.access(2, 3, launch.Load, 0, 4*groups, Manner{})
		if got := p.Findings(); (len(got) == 0) != c.sound {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestLimitsAreSaid(t *testing.T) {
	p := newPlayer(launch.Limits{Memory: 64 << 10})
	p.access(0, 0, launch.Store, 0, 1<<20, Manner{})
	p.access(1, 1, launch.Store, 0, 4, Manner{})
	if got := fmt.Sprint(len(p.Findings()), " ", p.Unsearched()); !strings.HasPrefix(got, "1 races in all but the first 16 KiB") {
		t.Errorf("with little memory: %s", got)
	}
	p = newPlayer(launch.Limits{})
	for inst := range 2 * maxFindings {
		p.access(inst, inst%2, launch.Store, 0, 4, Manner{})
	}
	if got := fmt.Sprint(len(p.Findings()), " ", p.Unsearched()); got != "50 findings after the first 50" {
		t.Errorf("with many findings: %s", got)
	}
}
