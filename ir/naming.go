package ir

import "strconv"

// spelling is a [Name] as a value keeps it: a stretch of its unit's texts or, if that has no length,
// a number from 1. The zero spelling is that of a value with neither a name nor a number yet.
type spelling struct{ start, length uint32 }

func (s spelling) isText() bool { return s.length > 0 }

func (u *unit) spell(name Name) spelling {
	if name.Text == "" {
		return spelling{start: uint32(name.Number + 1)}
	}
	u.texts.WriteString(name.Text)
	return spelling{uint32(u.texts.Len() - len(name.Text)), uint32(len(name.Text))}
}

func (u *unit) nameOf(s spelling) Name {
	if !s.isText() {
		return Name{Number: int(s.start) - 1}
	}
	return Name{Text: u.texts.String()[s.start:][:s.length]}
}

// Define gives a value the name and place that the input has for it. It is for
// readers, which see to it that names are unique.
func Define(v Local, name Name, pos Pos) {
	l := v.base()
	l.name, l.pos = l.unit.spell(name), pos
	if name.Text == "" {
		l.unit.nextNumber = max(l.unit.nextNumber, name.Number+1)
	}
}

// number gives a value that needs one a number that no other has had.
func (l *local) number() {
	if l.name == (spelling{}) && l.typ != Void {
		l.name = l.unit.spell(Name{Number: l.unit.nextNumber})
		l.unit.nextNumber++
	}
}

// unique spells text, with a suffix if some value has or had that name.
func (u *unit) unique(text string) spelling {
	if u.names == nil {
		u.names = make(map[string]bool, len(u.values))
		for _, v := range u.values[1:] {
			u.names[localOf(v).Name().Text] = true
		}
	}
	name := text
	for u.names[name] {
		u.suffix++
		name = text + strconv.Itoa(u.suffix)
	}
	u.names[name] = true
	return u.spell(Name{Text: name})
}
