package sim

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/ir/launch"
)

// The files of testdata/findings.txtar are bodies as in script_test.go, which run in two groups of 128
// work-items if their names say "groups", and else in one. A comment matches a finding at its line, and no other line has one.
func TestFindings(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/findings.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		text, l := scriptText(file), launchOf(128)
		if strings.Contains(file.Name, "groups") {
			l.Grid[0] *= 2
		}
		result, err := mustLoadText(t, text).Run(l, launch.Limits{Sanitized: true})
		if _, isFinding := launch.KindOf(err); err != nil && !isFinding {
			t.Errorf("%s: %v", file.Name, err)
			continue
		}
		found := map[int]string{}
		for _, f := range result.Findings {
			found[f.Code.Line] += fmt.Sprintf("%v: %s\n", f.Kind, f.Text)
		}
		for i, line := range strings.Split(text, "\n") {
			_, want, _ := strings.Cut(line, "; ")
			if got := found[i+1]; (got == "") != (want == "") || !regexp.MustCompile(want).MatchString(got) {
				t.Errorf("%s: %s\ngot %q", file.Name, line, got)
			}
		}
	}
}

func TestAFindingNamesBothAccesses(t *testing.T) {
	const body = `
		.file 1 "k.cl"
		.loc 1 7
		v_lshlrev_b32 v1, 2, v0
		v_xor_b32 v2, 0x104, v1
		ds_read_b32 v3, v2
		ds_read_b32 v4, v2
		.loc 1 8
		v_add_u32 v5, 1, v0
		.loc 1 9
		s_nop 0
		.loc 1 0
		ds_write_b32 v1, v5`
	p := mustLoad(t, body)
	result, err := p.Run(launchOf(128), launch.Limits{Sanitized: true})
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %v and %v", result, err)
	}
	f := result.Findings[0]
	describe := func(s *launch.Site) string {
		return fmt.Sprintf("%s %v %s %v wave %d lane %d", s.Place(), s.Near, s.Inst, s.WorkItem, s.Wave, s.Lane)
	}
	const want = "k.cl:7 false ds_read_b32 v3, v2 (64, 0, 0) wave 1 lane 0; k.cl:8 true ds_write_b32 v1, v5 (1, 0, 0) wave 0 lane 1; 2 repeats"
	if got := fmt.Sprintf("%s; %s; %d repeats", describe(&f.Site), describe(f.Other), f.Repeats); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	m, err := p.Start(launchOf(128), launch.Limits{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := m.RunTo(f.Step); err != nil || m.Current().Index() != f.Wave || p.Code[m.Current().PC()].Line != f.Code.Line {
		t.Errorf("after %d steps wave %d is at %v (%v)", f.Step, m.Current().Index(), p.Code[m.Current().PC()].Inst, err)
	}
}

// The trials run instructions again, which must leave no trace.
func TestTheSearchChangesNoState(t *testing.T) {
	for _, text := range scriptTexts(t) {
		p := mustLoadText(t, text)
		var states [2]string
		for i := range states {
			m, err := p.Start(launchOf(70), launch.Limits{Steps: 1000, Sanitized: i == 1}, nil)
			if err != nil {
				t.Fatal(err)
			}
			err = m.RunTo(math.MaxUint64)
			w := m.Waves()[0]
			var sum uint32
			for r := range w.vgprs {
				for _, v := range &w.vgprs[r] {
					sum = sum*31 + v
				}
			}
			states[i] = fmt.Sprintf("%v %d %v %x %x %x", err, m.Steps(), w.scc, sum, w.sgprs, m.Result().Buffers)
		}
		if states[0] != states[1] {
			t.Errorf("the search changes the outcome of\n%s", text)
		}
	}
}

func scriptTexts(t testing.TB) (texts []string) {
	paths, _ := filepath.Glob("testdata/scripts/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			texts = append(texts, scriptText(file))
		}
	}
	return texts
}
