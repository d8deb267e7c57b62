package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/ir/source"
)

// Loader returns the content of a file that a launch file names.
type Loader func(name string) ([]byte, error)

// Parse reads a launch file that names no other file, such as [Format] writes.
func Parse(file, text string) ([]Launch, error) {
	return ParseWith(file, text, func(name string) ([]byte, error) {
		return nil, fmt.Errorf("%s cannot be read, since these launches must stand alone", name)
	})
}

// ParseWith reads a launch file: one JSON object, or a list of them. An error names the
// file and the field at fault, as in `k.json: launch 2: args[1].hex: ...`.
func ParseWith(file, text string, load Loader) ([]Launch, error) {
	var whole json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &whole)); ok {
		return nil, source.Blame(source.ErrorAt(file, text, int(max(syntax.Offset-1, 0)), "%v", syntax), file, text, source.Launches)
	}
	launches, err := parseList(whole, load)
	if err != nil {
		return nil, source.Blame(fmt.Errorf("%s: %w", file, err), file, text, source.Launches)
	}
	return launches, nil
}

func parseList(whole json.RawMessage, load Loader) ([]Launch, error) {
	var list []json.RawMessage
	if json.Unmarshal(whole, &list) != nil {
		l, err := parseLaunch(whole, load)
		if err != nil {
			return nil, err
		}
		return []Launch{l}, nil
	}
	if len(list) == 0 {
		return nil, errors.New("the file holds no launch")
	}
	launches := make([]Launch, len(list))
	for i, raw := range list {
		var err error
		if launches[i], err = parseLaunch(raw, load); err != nil {
			return nil, fmt.Errorf("launch %d: %w", i+1, err)
		}
	}
	return launches, nil
}

// field is a member of a JSON object: where it goes, and what it must look like.
type field struct {
	name, want string
	into       any
}

// readObject decodes the members of an object; prefix leads their names in errors.
func readObject(raw json.RawMessage, prefix string, fields ...field) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil || members == nil {
		if prefix == "" {
			return errors.New("want an object with kernel, grid, group and args")
		}
		return fmt.Errorf("%s: want an object", strings.TrimSuffix(prefix, "."))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		if i < 0 {
			if prefix != "" {
				prefix = strings.TrimSuffix(prefix, ".") + ": "
			}
			return fmt.Errorf("%sunknown field %q", prefix, name)
		}
		if json.Unmarshal(members[name], fields[i].into) != nil {
			return fmt.Errorf("%s%s: want %s", prefix, name, fields[i].want)
		}
	}
	return nil
}

func parseLaunch(raw json.RawMessage, load Loader) (Launch, error) {
	const sizes = "a list of whole numbers below 2^32"
	var l Launch
	var args []json.RawMessage
	err := readObject(raw, "",
		field{"kernel", "a string", &l.Kernel},
		field{"grid", sizes, &l.Grid},
		field{"group", sizes, &l.Group},
		field{"offset", "a list of whole numbers", &l.Offset},
		field{"lds", "a whole number of bytes", &l.LDS},
		field{"args", "a list", &args})
	if err != nil {
		return l, err
	}
	l.Args = make([]Arg, len(args))
	for i, raw := range args {
		if l.Args[i], err = parseArg(raw, fmt.Sprintf("args[%d]", i), load); err != nil {
			return l, err
		}
	}
	return l, l.validate()
}

func listOf(types []Element) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(types), "[]"), " ", ", ")
}
