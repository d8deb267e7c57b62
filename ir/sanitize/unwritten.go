package sanitize

import (
	"wavestep/ir"
	"wavestep/ir/launch"
)

// Origin stands for a read of memory that nobody had written. An executor keeps
// it with the bits that come from there. Zero is for those that came from no memory.
type Origin uint8

// MaxOrigin leaves an executor some numbers for other purposes. All later reads share it.
const MaxOrigin Origin = 200

type origin struct {
	variable, place string
	site            *launch.Site
}

type originKey struct {
	inst     int
	variable string
}

// ReadUnwritten returns the origin for a lane's read of an unwritten byte, which is no finding yet.
func (s *Sanitizer) ReadUnwritten(at Lane, space ir.AddrSpace, address uint64) Origin {
	variable, _ := s.program.Variable(space, address)
	key := originKey{at.Inst, variable}
	if known, ok := s.originOf[key]; ok {
		return known
	}
	if len(s.origins) >= int(MaxOrigin) {
		return MaxOrigin
	}
	_, place := s.describe(space, address)
	s.originOf[key] = Origin(len(s.origins))
	s.origins = append(s.origins, origin{variable, place, new(s.site(s.group, at))})
	return s.originOf[key]
}

// UseUnwritten reports that unwritten bits decide something, which the role names: "the address". For
// bits that came from no memory, source says what they are.
func (s *Sanitizer) UseUnwritten(at Lane, role string, from Origin, source string) {
	s.report(instKey{launch.Uninitialized, at.Inst, int(from)}, func() launch.Finding {
		f := launch.Finding{Kind: launch.Uninitialized, Site: s.site(s.group, at)}
		switch from {
		case 0:
		case MaxOrigin:
			source = "memory that nothing has written"
		default:
			o := s.origins[from]
			f.Variable, f.Other, source = o.variable, o.site, o.place+", which nothing has written"
		}
		f.Text = role + " depends on " + source
		return f
	})
}
