package draft

import (
	"fmt"
	"testing"

	"wavestep/ir/launch"
)

func TestTypesComeFromACppName(t *testing.T) {
	for symbol, want := range map[string]string{
		"_Z4gemmPfPKdi":                              "f32 f64 i32 ",
		"_Z4fillIDF16_EvPT_PP4Nodem":                 "f16  u64 ",
		"_Z3sumP15HIP_vector_typeIfLj4EEPrK6__halfb": "f32 f16 u8 ",
		"plain": "   ",
	} {
		s, got := Signature{Kernel: symbol, Args: make([]launch.Arg, 3)}, ""
		s.typeFromName()
		for _, arg := range s.Args {
			got += fmt.Sprint(arg.Type, " ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", symbol, got, want)
		}
	}
}
