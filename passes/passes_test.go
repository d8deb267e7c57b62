package passes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

func TestLookup(t *testing.T) {
	for _, p := range All() {
		for _, name := range []string{string(p.Name), p.Label} {
			if found, err := Lookup(name); err != nil || found.Name != p.Name {
				t.Errorf("Lookup(%q) = %s, %v", name, found.Name, err)
			}
		}
	}
	if _, err := Lookup("gvn"); err == nil || !strings.Contains(err.Error(), "always-inline") {
		t.Errorf("the error should list the passes: %v", err)
	}
}

func TestTheManualNamesEveryRule(t *testing.T) {
	decision := regexp.MustCompile(`(?m)^@\S+ (?:rewrite|decline) ([\w-]+):`)
	for pass, page := range map[string]string{
		"cgp": "codegenprepare", "latecgp": "late-codegenprepare", "outargs": "out-arguments",
	} {
		manual, err := os.ReadFile("../docs/passes/" + page + ".md")
		tests, _ := filepath.Glob("internal/" + pass + "/testdata/*.txtar")
		if err != nil || len(tests) == 0 {
			t.Fatalf("%s has %d file tests, and its page the error %v", pass, len(tests), err)
		}
		for _, test := range tests {
			text, err := os.ReadFile(test)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range decision.FindAllStringSubmatch(string(text), -1) {
				if rule := match[1]; !strings.Contains(string(manual), "`"+rule+"`") && !strings.Contains(string(manual), "### "+rule+"\n") {
					t.Errorf("%s.md lacks the rule %s, of %s", page, rule, test)
				}
			}
		}
	}
}

func runFaulty(t *testing.T, fault func(*ir.Function)) error {
	t.Helper()
	module, err := parse.Module("test.ll", "define void @f() {\n  ret void\n}")
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Globals[0].Body()
	if err != nil {
		t.Fatal(err)
	}
	return Pass{Name: "faulty", run: func(f *ir.Function, _ Env) error { fault(f); return nil }}.Run(f, Env{})
}

func TestAPanicBecomesAnError(t *testing.T) {
	cause := errors.New("abandoned")
	if err := runFaulty(t, func(*ir.Function) { panic(cause) }); !errors.Is(err, cause) || !strings.Contains(err.Error(), "faulty on @f") {
		t.Errorf("got %v", err)
	}
}

func TestBrokenIRIsAnInvalidError(t *testing.T) {
	err := runFaulty(t, func(f *ir.Function) { ir.NewBuilder(ir.AtEnd(f.Entry()), nil).Freeze(ir.ConstBool(true)) })
	if invalid, ok := errors.AsType[*InvalidError](err); !ok || invalid.Pass != "faulty" {
		t.Errorf("got %v", err)
	}
}

func TestAPassThatMakesNothingIsVerifiedToo(t *testing.T) {
	err := runFaulty(t, func(f *ir.Function) { f.Entry().Terminator().Erase() })
	if _, ok := errors.AsType[*InvalidError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestOutArgumentEventsNameTheirFields(t *testing.T) {
	module, err := parse.Module("test.ll", "define void @f(ptr addrspace(5) %out) {\n  store i32 7, ptr addrspace(5) %out\n  ret void\n}")
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Globals[0].Body()
	if err != nil {
		t.Fatal(err)
	}
	rec, options := trace.NewRecorder(), target.Defaults()
	f.Record(rec)
	if err := All()[0].Run(f, Env{Options: &options}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"the body returns 7 in field 0", "the stub stores field 0 through"} {
		if !slices.ContainsFunc(slices.Collect(rec.Between(0, rec.Latest())), func(e trace.Event) bool { return strings.Contains(fmt.Sprint(e.Detail()), want) }) {
			t.Errorf("no event says %q", want)
		}
	}
}
