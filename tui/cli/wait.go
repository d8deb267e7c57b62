package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"wavestep/ir/source"
)

// A wait goes unmentioned for quietWait after the last output, and then its line is redrawn each waitTick.
const quietWait, waitTick = time.Second, 250 * time.Millisecond

// waitLine says on one line of a terminal what a subcommand is busy with.
type waitLine struct {
	doing   atomic.Pointer[func() string]
	written atomic.Int64 // bytes of output

	mu       sync.Mutex
	terminal io.Writer // nil if there is none, or once the line has ended
	drawn    bool
	midLine  bool // the last output did not end its line
	quiet    time.Time
}

func (l *waitLine) say(doing string) { l.ask(func() string { return doing }) }

// ask is say for a text that changes. Another goroutine calls the function.
func (l *waitLine) ask(doing func() string) { l.doing.Store(&doing) }

// show starts to draw the line.
func (l *waitLine) show() {
	if l.terminal == nil {
		return
	}
	start := time.Now()
	l.quiet = start
	go func() {
		for l.draw(time.Since(start)) {
			time.Sleep(waitTick)
		}
	}()
}

const clearLine = "\r\x1b[K"

// draw reports whether the line goes on. It is a courtesy, so a failure to write it is not reported.
func (l *waitLine) draw(waited time.Duration) bool {
	const mostColumns, megabyte = 56, 1e6
	l.mu.Lock()
	defer l.mu.Unlock()
	if doing := l.doing.Load(); l.terminal != nil && doing != nil && !l.midLine && time.Since(l.quiet) >= quietWait {
		text := fmt.Sprintf("%.*s  %v", mostColumns, source.Printable((*doing)()), waited.Round(time.Second))
		if written := l.written.Load(); written >= megabyte {
			text += fmt.Sprintf("  %d MB", written/megabyte)
		}
		_, _ = io.WriteString(l.terminal, clearLine+text)
		l.drawn = true
	}
	return l.terminal != nil
}

func (l *waitLine) clear() {
	if l.drawn {
		_, _ = io.WriteString(l.terminal, clearLine)
		l.drawn = false
	}
}

// end takes the line away for good.
func (l *waitLine) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clear()
	l.terminal = nil
}

// makeWay takes the line away until some output, which follows at once, has been on the terminal for a while.
func (l *waitLine) makeWay(output []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clear()
	l.quiet, l.midLine = time.Now(), len(output) > 0 && output[len(output)-1] != '\n'
}

// share returns a standard stream that keeps its output and the line apart.
func (l *waitLine) share(stream *os.File) io.Writer {
	if isTerminal(stream) {
		return watchedFile{watched{stream, l.makeWay}, stream}
	}
	if info, err := stream.Stat(); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
		return watched{stream, func([]byte) { l.end() }} // its reader, a pager say, may have the terminal from then on
	}
	return stream
}

// counting returns a writer whose bytes the line counts.
func (l *waitLine) counting(w io.Writer) io.Writer {
	return watched{w, func(output []byte) { l.written.Add(int64(len(output))) }}
}

// watched is a writer that announces each write.
type watched struct {
	to     io.Writer
	before func([]byte)
}

func (w watched) Write(output []byte) (int, error) {
	w.before(output)
	return w.to.Write(output)
}

// watchedFile is one that can still be told for a terminal.
type watchedFile struct {
	watched
	file *os.File
}

func (w watchedFile) Fd() uintptr { return w.file.Fd() }
