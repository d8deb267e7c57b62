package command

import (
	"encoding/hex"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/suggest"
	"wavestep/session/execution"
	"wavestep/session/view"
)

// executionTopic is one thing that `print` shows of an execution.
type executionTopic struct {
	name, help string
	print      func(*execution.Timeline, *call) error
}

var executionTopics = []executionTopic{
	{"asm", "the function's code; > marks the wave's next instruction", printRunningCode},
	{sourceTopic, sourceHelp, nil},
	{"registers", "each register in the lane, with the IR value that it holds", printRegisters},
	{"waves", "the waves of the group, and where each is", printWaves},
	{"counters", "the memory operations that the wave has not waited for", printCounters},
	{"findings", "the races and faults of the whole launch", printFindings},
	{"launch", "what runs, and its arguments", func(t *execution.Timeline, c *call) error { c.printf("%s%s", t.About(), t.Arguments()); return nil }},
	{"event", "the wave's next instruction, and the lane", printMoment},
}

func executionTopicNames() (names []string) {
	for _, topic := range executionTopics {
		names = append(names, topic.name)
	}
	return names
}

func executionPrintHelp() string {
	lines := []string{
		"REGISTER\tv12, a0, s3, s[4:5], exec, vcc, scc or m0; lanes that are switched off stand in parentheses",
		"%VALUE\tan IR value, while registers hold it",
		"buffer N [OFFSET [BYTES]]\tthe buffer of argument N",
		"lds [OFFSET [BYTES]]\tthe group's LDS",
		"scratch [OFFSET [BYTES]]\tthe lane's scratch memory, as far as it has been used",
	}
	for _, topic := range executionTopics {
		lines = append(lines, topic.name+"\t"+topic.help)
	}
	return view.Columns(lines...) + "\nFormats: " + strings.Join(execution.FormatNames[:], " ") + "\n"
}

func (s *Session) printInExecution(c *call) error {
	t, format := s.Execution(), execution.Auto
	what, rest := cutWord(c.args)
	words := append([]string{what}, strings.Fields(rest)...)
	if i := slices.Index(execution.FormatNames[:], words[len(words)-1]); i >= 0 && len(words) > 1 {
		format, words = execution.Format(i), words[:len(words)-1]
	}
	switch topic := slices.Index(executionTopicNames(), what); {
	case execution.IsMemory(what):
		return printMemory(t, c, words, format)
	case topic >= 0 && rest != "":
		return fmt.Errorf("print %s takes nothing more", what)
	case what == sourceTopic:
		return s.printSource(c)
	case topic >= 0:
		return executionTopics[topic].print(t, c)
	case !t.Names(what) && slices.Contains(namesOf(topics), what):
		return s.notInExecution("print " + what)
	case !t.Names(what):
		return suggest.Unknown("pane or register", what, append(executionTopicNames(), "buffer", "lds", "scratch", "exec", "vcc"), "`help print` lists them")
	case len(words) > 1:
		return suggest.Unknown("format", words[1], execution.FormatNames[:], "`help print` lists them")
	}
	readings, err := t.Read(what, format)
	if err != nil {
		return err
	}
	var data []any
	for _, r := range readings {
		c.printf("%s", t.Print(r))
		data = append(data, r.Data())
	}
	if len(data) == 1 {
		return c.give(data[0])
	}
	return c.give(data)
}

func needsExecution(what string) error {
	return fmt.Errorf("%s is for the execution, which `run` goes to", what)
}

func (s *Session) notInExecution(what string) error {
	if s.View().Finished() != nil {
		return fmt.Errorf("%s is not for the execution; `leave` goes to the listing of the code", what)
	}
	return fmt.Errorf("%s is not for the execution; `compilation` or `leave` goes back to the compiler", what)
}

func printMemory(t *execution.Timeline, c *call, words []string, format execution.Format) error {
	m, rest, err := t.Memory(words)
	if err != nil {
		return err
	}
	offset, length := 0, len(m.Data)
	if len(rest) > 0 {
		if offset, err = m.Offset(rest[0]); err != nil {
			return err
		}
	}
	if len(rest) > 1 {
		n, err := strconv.ParseUint(rest[1], 0, 31)
		if err != nil || len(rest) > 2 {
			return fmt.Errorf("usage: print %s [OFFSET [BYTES]] [FORMAT]", m.Name)
		}
		length = int(n)
	}
	length = min(length, len(m.Data)-offset)
	c.printf("%s", m.As(format).Print(offset, length))
	return c.give(hex.EncodeToString(m.Data[offset:][:length]))
}

func printRunningCode(t *execution.Timeline, c *call) error {
	lines, current := t.Code()
	for i, line := range lines {
		switch {
		case line.Kind == view.LabelLine:
			c.printf("%7s%s\n", "", line.Text)
		case line.Note != "":
			c.printf("%4d %s   %s  ; %s\n", line.Number, cursorMark(i == current), line.Text, line.Note)
		default:
			c.printf("%4d %s   %s\n", line.Number, cursorMark(i == current), line.Text)
		}
	}
	return nil
}

func printRegisters(t *execution.Timeline, c *call) error {
	var rows []string
	data := map[string]uint64{}
	for _, name := range t.RegisterNames() {
		readings, err := t.Read(name, execution.Auto)
		if err != nil {
			return err
		}
		r := readings[0]
		lane := min(t.Lane(), len(r.Values)-1)
		rows, data[name] = append(rows, name+"\t"+r.InFull(lane)+"\t"+r.Holds), r.Values[lane]
	}
	c.printf("%v, %s\n%s", t.Wave(), t.WorkItem(), view.Table("  ", rows))
	return c.give(data)
}

func printWaves(t *execution.Timeline, c *call) error {
	var rows []string
	waves, shown := t.Waves(), t.Wave()
	for _, w := range waves {
		rows = append(rows, fmt.Sprintf("%s group %d wave %d\t%s\t%s on\t%d: %s\t%s", cursorMark(w.Wave == shown.Index), w.Group, w.Wave, w.State,
			view.Count(bits.OnesCount64(w.Exec), "lane"), w.Number, w.Inst, w.Source))
	}
	c.printf("%s", view.Table("", rows))
	return c.give(waves)
}

func printCounters(t *execution.Timeline, c *call) error {
	counters := t.Counters()
	for _, counter := range counters {
		c.printf("%s: %d\n", counter.Name, len(counter.Pending))
		for _, flight := range counter.Pending {
			c.printf("  from %d: %s\n", flight.Seq, flight.Inst)
		}
	}
	return c.give(counters)
}

func printFindings(t *execution.Timeline, c *call) error {
	findings := append([]execution.Finding{}, t.Findings()...)
	if len(findings) == 0 {
		c.printf("This launch has no finding.\n")
	}
	for _, f := range findings {
		c.printf("%v  it shows %s\n", f, f.Place())
	}
	return c.give(findings)
}

func printMoment(t *execution.Timeline, c *call) error {
	c.printf("%s  %s\n%s", t.Where(), t.WorkItem(), t.Ending())
	return c.give(struct {
		execution.WaveLine
		Seq  int `json:"seq"`
		Lane int `json:"lane"`
	}{t.Waves()[t.Wave().Index], t.Cursor(), t.Lane()})
}
