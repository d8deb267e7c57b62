package report

import (
	"fmt"
	"strings"

	"wavestep/analysis"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// How much of the peak's make-up the answer shows.
const (
	mostHolders  = 6
	mostQuoted   = 90 // characters of a line of source
	inlinedShare = 8  // an inlined line is shown if it holds one part in so many of the peak
)

// answer words what a kernel's author asks first: the occupancy, the way to the next wave, and what holds the peak.
func answer(s *view.Summary, files *view.SourceFiles) string {
	var b strings.Builder
	lds := ""
	if s.LDSBytes > 0 {
		lds = fmt.Sprintf(", with %s of LDS", view.Count(int(s.LDSBytes), "byte"))
	}
	fmt.Fprintf(&b, "@%s: occupancy %s on %s%s\n", symbol.Full(s.Function), occupancy(s), s.CPULabel, lds)
	say := func(format string, args ...any) { fmt.Fprintf(&b, "  "+format+"\n", args...) }
	if s.Origin != "" {
		say("in %s", s.Origin)
	}
	switch {
	case len(s.Unresolved) > 0:
		say("not final: it calls %s, which the input does not define; no figure here includes that code", listed(s.Unresolved))
	case s.NextWave != nil:
		say("%s would fit with %s", view.Count(s.NextWave.Waves, "wave"), savings(s))
	case s.Limit != nil && s.LimitedBy != analysis.ByHardware:
		say("fewer registers or less LDS would add no wave")
	}
	if s.LacksLDS {
		say("it takes dynamic LDS, which is not counted; --lds gives the bytes")
	}
	peak, place := "peak", ""
	if s.Estimated {
		peak = "estimated peak"
	}
	if s.Source != "" {
		place = ", at " + s.Source
	}
	say("%s %s, %s (%s)%s", peak, view.Count(s.VGPRs, "VGPR"), view.Count(s.SGPRs, "SGPR"), s.Basis, place)
	if len(s.Lines) > 0 {
		b.WriteString(view.Table("    ", holderRows(s.Holders, 0, s.VGPRs, files)))
	}
	return b.String()
}

func occupancy(s *view.Summary) string {
	switch {
	case s.Limit != nil:
		return fmt.Sprintf("%d, limited by %s,", *s.Occupancy, s.LimitedBy)
	case s.Occupancy != nil:
		return fmt.Sprint(*s.Occupancy)
	}
	return "unknown"
}

func savings(s *view.Summary) string {
	var parts []string
	save := func(now, most int, unit, of string) {
		if most < now {
			parts = append(parts, fmt.Sprintf("%s%s (%d fewer)", view.Count(most, unit), of, now-most))
		}
	}
	save(s.Taken.VGPRs, s.NextWave.VGPRs, "VGPR", "")
	save(s.Taken.SGPRs, s.NextWave.SGPRs, "SGPR", "")
	save(int(s.LDSBytes), int(s.NextWave.LDSBytes), "byte", " of LDS")
	return strings.Join(parts, " and ")
}

func listed(symbols []string) string {
	const most = 3
	var names []string
	for _, s := range symbols[:min(len(symbols), most)] {
		names = append(names, symbol.Short(s))
	}
	if len(symbols) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(symbols)-most)
	}
	return strings.Join(names, ", ")
}

// holderRows lists the largest holders of VGPRs, each with the large ones inlined there beneath it.
func holderRows(holders []view.Holder, depth, peak int, files *view.SourceFiles) (rows []string) {
	rest, others := 0, 0
	for i, h := range holders {
		if h.VGPRs == 0 || depth > 0 && h.VGPRs*inlinedShare < peak {
			break
		}
		if i >= mostHolders {
			rest, others = rest+h.VGPRs, others+1
			continue
		}
		line := "no source line"
		if h.Line != 0 {
			line = h.SourceLine.String() + "\t" + shortened(files.Text(h.SourceLine))
		}
		rows = append(rows, fmt.Sprintf("%s%s\t%s", strings.Repeat("  ", depth), view.Count(h.VGPRs, "VGPR"), line))
		rows = append(rows, holderRows(h.Inlined, depth+1, peak, files)...)
	}
	if others > 0 && depth == 0 {
		rows = append(rows, view.Count(rest, "VGPR")+"\t"+view.Count(others, "other line"))
	}
	for i, row := range rows { // a row without its last cell would end the alignment of that column
		if strings.Count(row, "\t") == 1 {
			rows[i] += "\t"
		}
	}
	return rows
}

func shortened(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > mostQuoted {
		return string(runes[:mostQuoted-1]) + "…"
	}
	return string(runes)
}

// values lists what is live at the peak: all of it or, where no source line can stand for it, the largest.
func values(s *view.Summary, all bool) string {
	switch {
	case len(s.Live) == 0 || !all && len(s.Lines) > 0:
		return ""
	case all || len(s.Live) <= mostHolders:
		return fmt.Sprintf("  live at %s:\n%s", s.At, view.Table("    ", s.Live))
	}
	return fmt.Sprintf("  live at %s:\n%s    and %d more, which --values lists; with line tables (-gline-tables-only) they go by source line\n",
		s.At, view.Table("    ", s.Live[:mostHolders]), len(s.Live)-mostHolders)
}
