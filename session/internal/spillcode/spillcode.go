// Package spillcode tells which instructions of LLVM's final code spill and reload registers.
package spillcode

import (
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/session/view"
)

var (
	noted = lazy.MustCompile(`;.*(?:\d-byte (?:Folded )?(Spill|Reload)|Reload Reuse)`)
	// A slot has a fixed place in the frame, so no VGPR has part in its address.
	scratchSlot = lazy.MustCompile(`^scratch_(?:store_\w+|load_\w+ \S+) off,`)
	bufferSlot  = lazy.MustCompile(`^buffer_(?:store|load)_\w+ \S+ off,`)
	laneWrite   = lazy.MustCompile(`^v_writelane_b32 (v\d+), \S+ \d+$`)
	laneRead    = lazy.MustCompile(`^v_readlane_b32 \S+ (v\d+), \d+$`)
)

// Noted reads the comment that LLVM writes after a spill or a reload of vector registers.
func Noted(line string) view.Transfer {
	if !strings.Contains(line, ";") {
		return view.NoTransfer
	}
	switch m := noted.FindStringSubmatch(line); {
	case m == nil:
		return view.NoTransfer
	case m[1] == "Spill" || m[1] == "" && strings.Contains(line, "v_accvgpr_write"):
		return view.Spill
	}
	return view.Reload
}

// MarkLanes marks the moves of SGPRs into fixed lanes of a VGPR, and back. It is for a function that is known to spill SGPRs.
func MarkLanes(lines []view.OutputLine) {
	holders := map[string]bool{}
	for i, line := range lines {
		if m := laneWrite.FindStringSubmatch(line.Text); m != nil {
			lines[i].Transfer, holders[m[1]] = view.Spill, true
		}
	}
	for i, line := range lines {
		if m := laneRead.FindStringSubmatch(line.Text); m != nil && holders[m[1]] {
			lines[i].Transfer = view.Reload
		}
	}
}

// MarkSlots marks the accesses to fixed places in scratch memory, which may also be those to a private array.
// It is for a function that is known to spill VGPRs, and has no comments.
func MarkSlots(lines []view.OutputLine) {
	slot := bufferSlot
	if slices.ContainsFunc(lines, func(line view.OutputLine) bool { return strings.HasPrefix(line.Text, "scratch_") }) {
		slot = scratchSlot
	}
	for i, line := range lines {
		if !slot.MatchString(line.Text) {
			continue
		}
		lines[i].Transfer, lines[i].Guessed = view.Reload, true
		if strings.Contains(line.Text, "_store_") {
			lines[i].Transfer = view.Spill
		}
	}
}
