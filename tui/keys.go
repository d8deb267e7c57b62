package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"wavestep/session/command"
	core "wavestep/session/debugger"
)

// binding is some keys with their help and what they do. The help overlay, the
// hints and the manual's table all come from these.
type binding struct {
	key.Binding
	act action
	// variants has what differs in a mode: the help, the action if that is not nil, or that there is no such key.
	variants [numModes]variant
}

// mode is what the session is on.
type mode uint8

const (
	onCompilation mode = iota
	onCode
	onExecution
	numModes
)

func (d *debugger) mode() mode {
	if d.session.Execution() != nil {
		return onExecution
	} else if d.session.IsFinishedCode() {
		return onCode
	}
	return onCompilation
}

type variant struct {
	help   string
	act    action
	absent bool
}

func (b binding) on(m mode, help string, act action) binding {
	b.variants[m] = variant{help: help, act: act}
	return b
}

func (b binding) notOn(modes ...mode) binding {
	for _, m := range modes {
		b.variants[m].absent = true
	}
	return b
}

func (b binding) compilationOnly() binding { return b.notOn(onCode, onExecution) }
func (b binding) executionOnly() binding   { return b.notOn(onCompilation, onCode) }

// action is told which of its binding's keys was pressed.
type action func(d *debugger, ctx context.Context, pressed int)

type keyGroup struct {
	title    string
	bindings []binding
}

// bind makes a binding of keys with spaces between, which help shows as they are unless shown is given.
func bind(keys, shown, help string, act action) binding {
	if shown == "" {
		shown = keys
	}
	names := strings.Fields(keys)
	if i := slices.Index(names, "space"); i >= 0 {
		names[i] = tea.KeySpace.String()
	}
	return binding{Binding: key.NewBinding(key.WithKeys(names...), key.WithHelp(shown, help)), act: act}
}

// either is for keys that come in pairs: the first of each goes by 1, and the second by -1.
func either(act func(d *debugger, ctx context.Context, by int)) action {
	return func(d *debugger, ctx context.Context, pressed int) { act(d, ctx, 1-2*(pressed%2)) }
}

// plainly is for keys that all do the same.
func plainly(act func(*debugger, context.Context)) action {
	return func(d *debugger, ctx context.Context, _ int) { act(d, ctx) }
}

// asking is for keys that each stand for a request.
func asking(requests ...command.Request) action {
	return func(d *debugger, ctx context.Context, pressed int) { d.ask(ctx, requests[pressed]) }
}

// moveKeys returns the keys that the session's table gives to its moves.
func moveKeys() (bindings []binding) {
	for _, cmd := range command.All() {
		if cmd.ReverseKey != "" {
			bindings = append(bindings, bind(cmd.Key+" "+cmd.ReverseKey, "", cmd.Help, asking(command.Plain(cmd.Name), command.Reversed(cmd.Name))))
		}
	}
	return bindings
}

var (
	keyGroups  []keyGroup
	replayKeys keyGroup
	// invertKey belongs to the model, which has the theme, so it works on every screen.
	invertKey = key.NewBinding(key.WithKeys("ctrl+t"), key.WithHelp("ctrl+t", "switch between light and dark colours"))
)

// The tables are filled here, because the help key reads them.
func init() {
	keyGroups = []keyGroup{
		{"Travel (capitals go back)", append(moveKeys(),
			bind("> <", "", "go to the last or the first event", asking(command.GotoEdge(core.Forward), command.GotoEdge(core.Backward))).
				on(onCode, "go to the last or the first instruction", nil).on(onExecution, "go to the end or the start of the launch", nil),
			bind("@ o", "", "pick a function", plainly((*debugger).pickFunction)).notOn(onExecution),
			bind("enter", "", "go to the selected line's event, or explain it", plainly((*debugger).enter)).
				on(onCode, "go to the selected instruction", nil).on(onExecution, "go to the selected line's step or wave, or print it", plainly((*debugger).enterInExecution)),
			bind("e E", "", "run the code; from there, go to the instruction's event, or leave", (*debugger).crossOver),
		)},
		{"Execution", []binding{
			bind("] [", "", "show the next or the previous lane", either((*debugger).cycleLane)).executionOnly(),
			bind("} {", "", "show the next or the previous wave of the group", either((*debugger).cycleWave)).executionOnly(),
			bind("v", "", "Registers, Memory: hex, integers, floats, halves", onPanes(plainly((*debugger).cycleFormat))).executionOnly(),
			bind("M", "", "Memory: the LDS, each buffer, scratch", onPanes(plainly((*debugger).cycleMemory))).executionOnly(),
		}},
		{"Ask", []binding{
			bind("b", "", "set or delete a breakpoint on the selected line", plainly((*debugger).toggleBreakpoint)).
				on(onExecution, "", plainly((*debugger).breakInExecution)),
			bind("B", "", "list the breakpoints", asking(command.Plain(command.Breakpoints))),
			bind("w", "", "why: explain the selected line, or the peak", plainly((*debugger).why)).
				on(onExecution, "why: what made the selected register or dword", plainly(askOfData("why"))),
			bind("i I", "", "step from LLVM's CodeGenPrepare into ours, and back", asking(command.Plain(command.Enter), command.Plain(command.Leave))).compilationOnly(),
			bind("W", "", "watch the selected value", plainly((*debugger).watch)).notOn(onCode).
				on(onExecution, "watch the selected register or dword", plainly(askOfData("watch"))),
			bind("P", "", "select the register peak, and list what is live there", plainly((*debugger).showPeak)).notOn(onExecution),
			bind("x", "", "what if: run again without this rewrite", asking(command.Plain(command.Skip))).compilationOnly(),
			bind("=", "", "compare with the run before any what-if", asking(command.Plain(command.Compare))).compilationOnly(),
			bind(":", "", "type a command; tab completes, ↑ recalls", plainly(func(d *debugger, _ context.Context) { d.typing = d.commands })),
		}},
		{"Select", []binding{
			bind("j k down up", "j k ↓ ↑", "select the next or the previous line", either((*debugger).moveLine)),
			bind("pgdown pgup ctrl+d ctrl+u", "pgdown pgup", "move by a page", either((*debugger).movePage)),
			bind("G g end home", "G g", "select the last or the first line", either((*debugger).moveToEdge)),
			bind("l h right left", "l h → ←", "scroll sideways, or move along the chart", either((*debugger).moveSideways)),
			bind("/", "", "search the pane", plainly(func(d *debugger, _ context.Context) { d.typing = d.search })),
			bind(". ,", "", "select the next or the previous match", either((*debugger).findNext)),
			bind("esc", "", "close, or drop the search, the selection or the zoom", plainly((*debugger).escape)),
		}},
		{"View", []binding{
			bind("tab shift+tab", "", "focus the next or the previous pane", onPanes(either((*debugger).cycleFocus))),
			bind("1 2 3 4 5 6 7 8", "1 … 8", "focus a pane", onPanes((*debugger).focusNumber)),
			bind("z", "", "zoom the pane", onPanes(plainly(func(d *debugger, _ context.Context) { d.zoomed = !d.zoomed }))),
			bind("d", "", "IR: the rewrite's diff, the pass's diff, the code", onPanes(plainly((*debugger).cycleDiff))).compilationOnly(),
			bind("t", "", "Dominators: post-dominators, the CFG, the tree", onPanes(plainly((*debugger).cycleTree))).notOn(onExecution),
			bind("p", "", "Register pressure: the peak after each pass, the chart", onPanes(plainly((*debugger).cyclePressure))).compilationOnly(),
			{Binding: invertKey},
			bind("m", "", "go back to the menu of samples", plainly((*debugger).leaveSample)).notOn(onCode),
			bind("?", "", "show this help", plainly((*debugger).toggleHelp)),
			bind("q", "", "close a dialog, or else quit", plainly((*debugger).closeOrQuit)),
			bind("ctrl+c", "", "interrupt long work, or else quit", plainly((*debugger).quit)),
		}},
	}
	replayKeys = keyGroup{"Replay", []binding{
		bind("s S n N space backspace", "s S", "play the next command, or take one back", either((*debugger).playOne)),
		bind("c C > <", "c C", "play to the end or the divergence, or start over", either((*debugger).playAll)),
		bind("T", "", "show the whole transcript", plainly((*debugger).showTranscript)),
		bind("enter", "", "take over from here", plainly((*debugger).takeOver)),
	}}
}

// onPanes is for keys that change the panes, which a dialog must not hide.
func onPanes(act action) action {
	return func(d *debugger, ctx context.Context, pressed int) {
		d.dialog = nil
		act(d, ctx, pressed)
	}
}

// press does what a key is bound to, and reports whether it is bound.
func (d *debugger) press(ctx context.Context, pressed tea.KeyMsg, groups ...keyGroup) bool {
	for _, group := range groups {
		for _, b := range group.bindings {
			i, v := slices.Index(b.Keys(), pressed.String()), b.variants[d.mode()]
			switch {
			case i < 0 || b.act == nil:
				continue
			case v.absent && b.variants[onCompilation].absent:
				d.advise(pressed.String() + " is for the execution, which e goes to.")
			case v.absent && d.mode() == onCode:
				d.advise(pressed.String() + " needs a compilation, and this is finished machine code; ? lists the keys.")
			case v.absent:
				d.advise(pressed.String() + " is not for the execution; E leaves it, and ? lists the keys.")
			case v.act != nil:
				v.act(d, ctx, i)
			default:
				b.act(d, ctx, i)
			}
			return true
		}
	}
	return false
}

// in returns a group as a mode has it, given its commands.
func (g keyGroup) in(m mode, commands []command.Command) keyGroup {
	kept := keyGroup{title: g.title}
	for _, b := range g.bindings {
		v := b.variants[m]
		isMove := func(cmd command.Command) bool { return cmd.ReverseKey != "" && cmd.Key == b.Keys()[0] }
		if i := slices.IndexFunc(commands, isMove); i >= 0 {
			v.help = commands[i].Help
		} else if v.absent || slices.ContainsFunc(command.All(), isMove) {
			continue
		}
		b.SetHelp(b.Help().Key, cmp.Or(v.help, b.Help().Desc))
		kept.bindings = append(kept.bindings, b)
	}
	return kept
}
