// Picture writes the debugger's screen as SVG. It runs commands on an input,
// feeds the real frame to a terminal emulator, and draws the emulator's cells.
// The picture in the manual is made by
//
//	go generate ./tui
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/charmbracelet/x/vt"

	"wavestep/session"
	"wavestep/session/command"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/tui"
)

func main() {
	width, height := flag.Int("width", 160, "columns"), flag.Int("height", 43, "rows")
	out := flag.String("o", "screen.svg", "the file to write")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: picture [flags] FILE [COMMAND]...")
	}
	s, err := stepped(flag.Arg(0), flag.Args()[1:])
	if err != nil {
		log.Fatal(err)
	}
	terminal := vt.NewEmulator(*width, *height)
	_, err = fmt.Fprint(terminal, strings.ReplaceAll(tui.Frame(s, *width, *height, "", ""), "\n", "\r\n"))
	if err := errors.Join(err, os.WriteFile(*out, []byte(drawSVG(terminal)), 0o666)); err != nil {
		log.Fatal(err)
	}
}

// stepped returns a session on a file after some commands.
func stepped(file string, commands []string) (*command.Session, error) {
	s, err := session.Open(context.Background(), file, session.Options{Options: llvm.Options{Config: pipeline.DefaultConfig()}})
	for _, line := range commands {
		if err != nil {
			break
		}
		if result := s.Do(context.Background(), line); result.Error != "" {
			err = fmt.Errorf("%s: %s", line, result.Error)
		}
	}
	return s, err
}
