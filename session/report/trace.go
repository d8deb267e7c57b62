package report

import (
	"context"
	"fmt"
	"io"

	"wavestep/session/compiler"
)

// WriteTrace prints as JSON Lines the events of the function of a name or, for "",
// of every function. If a compilation fails, the rest are still printed.
func WriteTrace(ctx context.Context, w io.Writer, c compiler.Compiler, function string) error {
	return writeEach(ctx, w, c, function, func(w io.Writer, t compiler.Compilation) error {
		if err := t.View().WriteEvents(w); err != nil {
			return err
		}
		if err := t.Failure(); err != nil {
			return fmt.Errorf("@%s: %w", t.Function(), err)
		}
		return nil
	})
}
