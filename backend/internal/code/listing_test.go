package code

import (
	"reflect"
	"slices"
	"testing"

	"wavestep/ir"
)

func TestAListingGivesBackItsLines(t *testing.T) {
	want := []Line{
		{Kind: Label, Text: "f:", Bytes: []byte{}},
		{Text: "s_nop 0", Bytes: []byte{0, 0, 0x80, 0xbf}, Inst: 3, Source: 2, Place: &ir.Node{Number: 7}},
		{Kind: Verbatim, Text: "", Offset: 4, Bytes: []byte{}, Inst: 4},
		{Text: "s_endpgm", Offset: 12, Bytes: []byte{0, 0, 0x81, 0xbf}, Inst: 5},
	}
	if listing := NewListing(want...); !reflect.DeepEqual(slices.Collect(listing.All()), want) {
		t.Errorf("got %v", slices.Collect(listing.All()))
	}
}
