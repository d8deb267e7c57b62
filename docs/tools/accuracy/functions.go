package main

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	definedName = regexp.MustCompile(`@("[^"]*"|[^(]+)\(`)
	// A local name, a label at the start of a line, or the number of a metadata node or an attribute group.
	arbitrary = regexp.MustCompile(`%(?:"[^"]*"|[-\w.$]+)|^(?:"[^"]*"|[-\w.$]+):|[!#]\d+`)
	node      = regexp.MustCompile(`!\d+`)
)

// functionsOf returns the definitions in a module that opt has printed, without what two equal results may
// spell differently: local names count up, and a metadata node or attribute group stands in place of its number.
func functionsOf(module string) map[string]string {
	contents := map[string]string{}
	for line := range strings.Lines(module) {
		if line = strings.TrimPrefix(line, "attributes "); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "!") {
			number, content, _ := strings.Cut(strings.TrimSpace(line), " = ")
			contents[number] = node.ReplaceAllString(content, "!")
		}
	}
	functions := map[string]string{}
	for _, rest := range strings.Split("\n"+module, "\ndefine ")[1:] {
		definition, _, _ := strings.Cut(rest, "\n}")
		functions[definedName.FindStringSubmatch(definition)[1]] = respell(definition, contents)
	}
	return functions
}

func respell(definition string, contents map[string]string) string {
	var text strings.Builder
	numbers := map[string]string{}
	for i, line := range strings.Split(definition, "\n") {
		line, _, _ = strings.Cut(line, "; preds = ")
		if line = strings.TrimRight(line, " "); i == 1 && strings.HasSuffix(line, ":") {
			continue // An entry block without a name has no such line.
		}
		text.WriteString(arbitrary.ReplaceAllStringFunc(line, func(word string) string {
			if word[0] == '!' || word[0] == '#' {
				return contents[word]
			}
			name := strings.Trim(word, "%:")
			if numbers[name] == "" {
				numbers[name] = "%" + strconv.Itoa(len(numbers))
			}
			return numbers[name]
		}) + "\n")
	}
	return text.String()
}
