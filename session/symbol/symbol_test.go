package symbol

import (
	"strings"
	"testing"
)

var symbols = []string{"_ZN4demo4fillIiEEvPT_", "_ZN4demo4fillIfEEvPT_", "_Z5scalePfi", "_ZN4demo5scaleEPf", "plain", "_Z4stepi.body", "_ZN12_GLOBAL__N_14hideEv", "_Zbroken"}

func TestSpellings(t *testing.T) {
	for symbol, want := range map[string][3]string{
		symbols[1]: {"void demo::fill<float>(float*)", "demo::fill<float>", "fill"},
		symbols[5]: {"step(int).body", "step.body", "step.body"},
		"a::b":     {"a::b", "a::b", "a::b"},
		"_Zbroken": {"_Zbroken", "_Zbroken", "_Zbroken"},
	} {
		if got := [3]string{Full(symbol), Short(symbol), Shortest(symbol)}; got != want {
			t.Errorf("%s is spelt %q, want %q", symbol, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	for name, want := range map[string]int{
		`@"_Z5scalePfi"`: 2, "void demo::fill<float>(float*)": 1, "demo::fill<int>(int *)": 0, "fill<float>": 1, "fill<int>(int*)": 0,
		"scale": 2, "demo::scale": 3, "scale(float*)": 3, "scale(float*, int)": 2, "@plain": 4, "hide": 6, "(anonymous namespace)::hide": 6,
	} {
		if got, err := Find(symbols, name, ""); got != want || err != nil {
			t.Errorf("%s is symbol %d, want %d; error %v", name, got, want, err)
		}
	}
	for name, want := range map[string]string{"fill": "could be 2 functions", "scael": "did you mean scale?", "ill<int>": "unknown", "zzz": "the hint"} {
		if _, err := Find(symbols, name, "the hint"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v, want %q", name, err, want)
		}
	}
}
