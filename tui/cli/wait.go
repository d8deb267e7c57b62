package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"wavestep/ir/source"
)

// waitTick is how long a wait goes unmentioned, and then how often its line is redrawn.
const waitTick = 250 * time.Millisecond

// waitLine says on one line of a terminal what keeps the screen from opening.
// It draws nothing until show is called.
type waitLine struct {
	doing atomic.Pointer[string]
	stop  func()
}

func (l *waitLine) say(doing string) { l.doing.Store(&doing) }

func (l *waitLine) show(terminal io.Writer) {
	const clearLine, mostColumns = "\r\x1b[K", 60
	done, ticker, start := make(chan struct{}), time.NewTicker(waitTick), time.Now()
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer ticker.Stop()
		// The line is a courtesy, so a failure to write it is not reported.
		for drawn := ""; ; drawn = clearLine {
			select {
			case <-ticker.C:
				_, _ = fmt.Fprintf(terminal, "%s%.*s  %v", clearLine, mostColumns, source.Printable(*l.doing.Load()), time.Since(start).Round(time.Second))
			case <-done:
				_, _ = io.WriteString(terminal, drawn)
				return
			}
		}
	})
	l.stop = sync.OnceFunc(func() { close(done); drawing.Wait() })
}

// end takes the line away.
func (l *waitLine) end() {
	if l.stop != nil {
		l.stop()
	}
}
