package report

import (
	"cmp"
	"slices"
	"strings"

	"wavestep/session/internal/align"
	"wavestep/session/symbol"
)

// mostRenamed bounds the kernels of one run whose new names are looked for, as each is held against each.
const mostRenamed = 64

// group is the versions of one kernel.
type group struct {
	name    string
	rows    []*Row
	lastRun *Run
}

// paired returns rows, which are in the order of their runs, by groups. Kernels belong together if they have one name
// without template arguments and scopes, or if one is new in its run and takes the place of one that the run lacks.
func paired(rows []*Row) (ordered []*Row) {
	var groups []*group
	byName := map[string]*group{}
	for len(rows) > 0 {
		run, earlier := rows[0].root(), len(groups)
		for ; len(rows) > 0 && rows[0].root() == run; rows = rows[1:] {
			name := symbol.Shortest(rows[0].symbol())
			if byName[name] == nil {
				byName[name] = &group{name: name}
				groups = append(groups, byName[name])
			}
			byName[name].rows, byName[name].lastRun = append(byName[name].rows, rows[0]), run
		}
		lacking := slices.DeleteFunc(slices.Clone(groups[:earlier]), func(g *group) bool { return g.lastRun == run || g.name == "" })
		added := slices.DeleteFunc(slices.Clone(groups[earlier:]), func(g *group) bool { return g.name == "" })
		for _, r := range renamings(lacking, added) {
			r.from.rows, r.from.lastRun = append(r.from.rows, r.to.rows...), run
			r.to.rows, byName[r.to.name] = nil, r.from
		}
		groups = slices.DeleteFunc(groups, func(g *group) bool { return g.rows == nil })
	}
	for _, g := range groups {
		ordered = append(ordered, g.byInstance()...)
	}
	return ordered
}

// symbol returns the function's, without the number that it has among namesakes.
func (r *Row) symbol() string {
	name, _, _ := strings.Cut(r.Function, "#")
	return name
}

// instance stands for the rows of a group that have the same template arguments.
type instance struct {
	group     *Row
	arguments string
}

func (r *Row) instance() instance {
	_, arguments, _ := strings.Cut(symbol.Short(r.symbol()), "<")
	return instance{r.First, arguments}
}

// byInstance returns the rows with those of an instance together. Each counts from the first of these, and that from the group's first.
func (g *group) byInstance() (ordered []*Row) {
	var instances []instance
	members := map[instance][]*Row{}
	for _, r := range g.rows {
		r.First, r.Base = g.rows[0], g.rows[0]
		key := r.instance()
		if members[key] == nil {
			instances = append(instances, key)
		} else {
			r.Base = members[key][0]
		}
		members[key] = append(members[key], r)
	}
	for _, key := range instances {
		ordered = append(ordered, members[key]...)
	}
	return ordered
}

type renaming struct {
	from, to *group
	likeness float64
}

// renamings pairs the names that are most alike, if they are so in large part.
func renamings(lacking, added []*group) (chosen []renaming) {
	const leastLikeness = 0.6
	if len(lacking) > mostRenamed || len(added) > mostRenamed {
		return nil
	}
	var candidates []renaming
	for _, from := range lacking {
		for _, to := range added {
			if r := (renaming{from, to, likeness(from.name, to.name)}); r.likeness >= leastLikeness || len(lacking)+len(added) == 2 {
				candidates = append(candidates, r)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b renaming) int { return cmp.Compare(b.likeness, a.likeness) })
	taken := map[*group]bool{}
	for _, r := range candidates {
		if !taken[r.from] && !taken[r.to] {
			chosen, taken[r.from], taken[r.to] = append(chosen, r), true, true
		}
	}
	return chosen
}

// likeness is the share of two names that they have in common, from 0 to 1. It is high if one only adds to the other.
func likeness(a, b string) float64 {
	common := float64(len(align.Common(strings.Split(a, ""), strings.Split(b, ""))))
	share := 2 * common / float64(len(a)+len(b))
	if strings.Contains(a, b) || strings.Contains(b, a) {
		return (share + 1) / 2
	}
	return share
}
